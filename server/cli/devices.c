#include "session/devices.h"

#include "base/json.h"
#include "cli/cli.h"

static const char *as_json;

static void print_devices(void) {
    json_auto_t *list = devices_json();
    if (as_json) {
        AUTO_FREE char *text = json_text(list, true);
        fputs(text, stdout);
        return;
    }
    size_t index;
    json_t *device;
    json_array_foreach(json_object_get(list, "devices"), index, device) {
        const char *uuid = json_string_at(device, "uuid");
        double bytes = json_number_at(device, "memory_bytes");
        printf("%zu  %s  %s  ", index, json_string_at(device, "kind"), json_string_at(device, "name"));
        if (bytes > 0) printf("%.1f GiB  ", bytes / (1 << 30));
        printf("OpenGL %s  %s\n", json_string_at(device, "driver"),
               uuid                          ? uuid
               : devices_is_software(device) ? "(software)"
                                             : "");
    }
}

static int list_devices(void) {
    fault *f = devices_load(NULL);
    if (!f) print_devices();
    int status = fflush(stdout) != 0 || cli_finish(f);
    json_auto_t *findings = devices_diagnose();
    for (size_t i = 0; i < json_array_size(findings); i++)
        fprintf(stderr, "shoal: %s\n", json_string_value(json_array_get(findings, i)));
    return status;
}

static const cli_option options[] = {
    {"json", NULL, "Print them as GET /v1/devices does", &as_json},
    {0},
};

const cli_command cli_devices = {
    .name = "devices",
    .arguments = "[--json]",
    .summary = "List the devices that sessions can use, and say what an unusable GPU lacks",
    .options = options,
    .run = list_devices,
};
