#include "session/devices.h"

#include "base/json.h"
#include "cli/cli.h"

int cli_devices(int argc, char **argv) {
    const char *as_json = NULL;
    const cli_option options[] = {{"json", NULL, "Print them as GET /v1/devices does", &as_json}, {0}};
    cli_parse(argc, argv,
              &(cli_syntax){"devices [--json]", "Lists the devices that sessions can use, the default first.", options,
                            NULL});
    fault *f = devices_load(NULL);
    if (f) return cli_finish(f);

    json_auto_t *list = devices_json();
    if (as_json) {
        AUTO_FREE char *text = json_text(list, true);
        return fputs(text, stdout) < 0;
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
    return 0;
}
