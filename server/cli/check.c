#include "base/file.h"
#include "cli/cli.h"
#include "engine/engine.h"
#include "gpu/allotment.h"

static const char *path, *choice;

static fault *check_file(void) {
    AUTO_FREE char *file = NULL;
    AUTO_MODEL model *m = NULL;
    size_t size;
    TRY(file_read(path, MODEL_MAX_BYTES, &file, &size));
    TRY(model_parse(file, size, &m));
    json_auto_t *devices = device_list();
    json_t *device;
    device_limits limits;
    TRY(allotment_choose(devices, choice, &device));
    TRY(device_open((int)json_whole_at(device, "egl_index"), &limits));
    TRY(engine_check_model(m, &limits));
    printf("%s: ok on %s\n", path, json_string_at(device, "name"));
    return NULL;
}

static int check(void) {
    fault *f = check_file();
    json_t *diagnostics = json_object_get(f, "diagnostics"), *diagnostic;
    if (!diagnostics) return cli_finish(f);
    size_t i;
    json_array_foreach(diagnostics, i, diagnostic) {
        const char *pass = json_string_at(diagnostic, "pass");
        fprintf(stderr, "%s%s%s:%d: %s\n", path, pass ? ":" : "", pass ? pass : "",
                (int)json_number_at(diagnostic, "line"), json_string_at(diagnostic, "message"));
    }
    json_decref(f);
    return EXIT_BAD_INPUT;
}

static const cli_option options[] = {
    {"device", "D", "An index, a UUID, gpu or cpu (default: the first device)", &choice},
    {0},
};

const cli_command cli_check = {
    .name = "check",
    .arguments = "MODEL.glsl [--device D]",
    .summary = "Compile a model, and print its problems as FILE:LINE: message",
    .options = options,
    .operand = &path,
    .run = check,
};
