/* A model file of any kind, as far as the driver: its header, its source, Shadertoy's JSON, the WebGL translator, and
 * the GLSL that is made from them. */
#include "engine/kernel.h"
#include "model/settings.h"
#include "model/source.h"
#include "support/fuzz.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
GLuint __wrap_gl_program_start(const char *vertex, const char *source) { return 0; }

GLuint __wrap_gl_program_finish(GLuint program, char **log) {
    *log = memory_format("0:3(1): error: `p' undeclared\n0(2000001) : error C1503: undefined variable \"q\"\n");
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

void fuzz_start(void) {}

static void check_settings(const model *m) {
    json_auto_t *request = json_object(), *settings = NULL, *restored = NULL, *adapted = NULL;
    if (!fuzz_accepted(settings_create(m, request, true, &settings))) return;
    fuzz_must(settings_restore(m, settings, &restored));
    fuzz_accepted(settings_adapt(m, settings, fuzz_builtin(NULL), &adapted, NULL));
}

void fuzz_one(const char *data, size_t size) {
    AUTO_MODEL model *m = NULL;
    fault *f = model_parse(data, size, &m);
    if (f) REQUIRE(fault_code_of(f) == FAULT_bad_model && json_array_size(json_object_get(f, "diagnostics")));
    if (!fuzz_accepted(f)) return;
    check_settings(m);
    free(source_bundle(m->file));
    AUTO_FREE kernel_set *set = memory_new(sizeof *set);
    if (m->pass_count)
        REQUIRE(!fuzz_accepted(
            kernel_set_create(set, m, size, &(device_limits){.software = size % 2, .max_uniform_block = 65536})));
}
