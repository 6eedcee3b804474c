#include "fuzz.h"

#include "base/assets.h"
#include "base/file.h"
#include "model/settings.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    json_object_seed(1);
    fuzz_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_one((const char *)data, size);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *what) {
    /* Standard error is closed, because the code under test logs to it. */
    AUTO_FREE char *text = memory_format("%s:%d: %s", file, line, what);
    __sanitizer_report_error_summary(text);
    abort();
}

void fuzz_must(fault *f) {
    if (f) fuzz_fail(__FILE__, __LINE__, fault_message(f));
}

bool fuzz_accepted(fault *f) {
    if (!f) return true;
    if (!json_string_length(json_object_get(f, "message")) || fault_status(f) >= 500)
        fuzz_fail(__FILE__, __LINE__, json_text(f, false));
    json_decref(f);
    return false;
}

json_t *fuzz_take_line(const char **data, size_t *size) {
    const char *end = *size ? memchr(*data, '\n', *size) : NULL;
    size_t length = end ? (size_t)(end - *data) + 1 : *size;
    json_auto_t *value = NULL;
    json_auto_t *f = json_parse(*data, length, &value);
    *data += length;
    *size -= length;
    return !f && json_is_object(value) ? json_incref(value) : NULL;
}

model *fuzz_builtin(json_t *chooser) {
    static model *parsed[1024];
    const char *name = json_string_at(chooser, "model");
    AUTO_FREE char *file = memory_format("%s.glsl", name ? name : "");
    const asset *a = assets_find("kernels/models/", file);
    if (!a) a = assets_find("kernels/models/", "boids.glsl");
    REQUIRE((size_t)(a - assets_all) < COUNT_OF(parsed));
    model **m = &parsed[a - assets_all];
    if (!*m) fuzz_must(model_parse(a->data, a->size, m));
    return *m;
}

json_t *fuzz_settings(const model *m) {
    json_auto_t *request = json_object();
    json_t *settings = NULL;
    fuzz_must(settings_create(m, request, true, &settings));
    return settings;
}

static char *folder;

static void remove_folder(void) { file_remove(folder); }

const char *fuzz_folder(void) {
    const char *parent = getenv("TMPDIR");
    folder = memory_format("%s/shoal-fuzz-XXXXXX", parent ? parent : P_tmpdir);
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    return folder;
}
