#include "model/functions.h"

#include <string.h>

/* Where the header names a function, or else the end of the file. */
static int line_that_asks(const model *m, const char *name) {
    AUTO_FREE char *quoted = memory_format("\"%s\"", name);
    for (const char *at = m->file; (at = strstr(at, quoted)); at++) {
        const char *after = at + strlen(quoted);
        if (after[strspn(after, " \t\r\n")] != ':') return source_line_of(m->file, at);
    }
    return source_last_line(m->code);
}

/* `who` says why the function is needed. */
static fault *require(const model *m, const char *who, source_function wanted) {
    bool fits;
    source_find_function(m->code, wanted, &fits);
    if (fits) return NULL;
    json_auto_t *f =
        fault_new(FAULT_bad_model, "%s must define %s %.80s(%s)", who, wanted.result, wanted.name, wanted.parameters);
    int line = outline_line_of(m->outline, wanted.name);
    if (line) return model_diagnostic(NULL, line, fault_message(f));
    json_auto_t *defined = outline_functions(m->outline);
    json_auto_t *hinted = fault_suggest(json_copy(f), wanted.name, defined);
    return model_diagnostic(NULL, line_that_asks(m, wanted.name),
                            fault_message(json_object_get(hinted, "suggestion") ? hinted : f));
}

/* A function that is defined but never called is a mistake. `key` is what the header lacks. */
static fault *refuse(const model *m, const char *key, source_function unwanted) {
    bool fits;
    const char *found = source_find_function(m->code, unwanted, &fits);
    if (!fits) return NULL;
    AUTO_FREE char *message = memory_format("%s is never called, because the header has no \"%s\"", unwanted.name, key);
    return model_diagnostic(NULL, source_line_of(m->code, found), message);
}

static source_function interaction(const char *name) {
    return (source_function){"void", name, "Particle p, Particle q, inout Sums s"};
}

static fault *require_pixels(const model *m, const char *who, const model_pass *pass) {
    AUTO_FREE char *parameters = NULL;
    size_t size;
    FILE *out = memory_stream(&parameters, &size);
    bool several = pass->target_count > 1;
    fprintf(out, "vec%d pixel", m->images.at[pass->targets[0]].image.dimensions);
    for (int i = 0; several && i < pass->target_count; i++)
        fprintf(out, ", out vec4 %s", m->images.at[pass->targets[i]].name);
    fclose(out);
    return require(m, who, (source_function){several ? "void" : "vec4", pass->name, parameters});
}

static fault *require_pass(const model *m, const char *who, const model_pass *pass) {
    static const char *const parameters[] = {[PASS_PARTICLES] = "inout Particle p",
                                             [PASS_STRANDS] = "inout Particle p, inout Particle before",
                                             [PASS_COMPUTE] = "uint thread"};
    if (pass->kind == PASS_PIXELS) return require_pixels(m, who, pass);
    if (pass->interact) TRY(require(m, who, interaction(pass->interact)));
    return require(
        m, who,
        (source_function){"void", pass->name, pass->interact ? "inout Particle p, Sums s" : parameters[pass->kind]});
}

static fault *check_definitions(const model *m) {
    const char *who = m->listed || m->images.count ? "with this header, the model"
                      : m->neighbours              ? "a model with neighbours"
                                                   : "a model without neighbours";
    if (m->fields.count) TRY(require(m, who, (source_function){"void", "init", "inout Particle p"}));
    TRY(m->per_step.count ? require(m, who, FUNCTIONS_PREPARE) : refuse(m, "per_step", FUNCTIONS_PREPARE));
    if (!m->neighbours) TRY(refuse(m, "neighbours", interaction("interact")));
    if (m->births) TRY(require(m, "with population.births, the model", (source_function){"uint", m->births, ""}));
    for (int i = 0; i < m->pass_count; i++) TRY(require_pass(m, who, &m->passes[i]));
    return NULL;
}

char *functions_of_pass(const model_pass *pass) {
    return memory_format("%s() %s()", pass->name, pass->interact ? pass->interact : "");
}

/* Mesa lets this through, and drops it. */
static fault *check_atomics(const model *m) {
    for (const char *at = m->code; m->arrays.count && (at = strstr(at, "atomic")); at++) {
        const char *argument = at + source_word_length(at);
        if (source_is_word(argument + strspn(argument, " \t\n("), "arrays"))
            return model_diagnostic(NULL, source_line_of(m->code, at), "arrays can only be read; write to new_arrays");
    }
    return NULL;
}

fault *functions_check(model *m) {
    TRY(check_definitions(m));
    TRY(check_atomics(m));
    json_auto_t *everything = outline_reach(m->outline, m->code);
    bool updates = !m->fields.count;
    /* Following each pass through a large file takes time, and matters only for these. */
    bool special = json_object_get(everything, "load_particle(") || json_object_get(everything, "barrier(") ||
                   json_object_get(everything, "discard");
    for (model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++) {
        AUTO_FREE char *roots = functions_of_pass(pass);
        json_auto_t *reached = special ? outline_reach(m->outline, roots) : NULL;
        bool calls =
            m->listed && m->fields.count && pass->when != WHEN_START && json_object_get(reached, "load_particle(");
        pass->loads_particles = calls || (pass->writes_particles && pass->kind != PASS_PARTICLES);
        if (pass->kind == PASS_COMPUTE && !pass->group && json_object_get(reached, "barrier("))
            return model_diagnostic(
                NULL, line_that_asks(m, pass->name),
                "a pass that calls barrier() needs \"group\", the number of threads that meet there");
        updates |= pass->writes_particles;
        pass->discards = json_object_get(reached, "discard");
    }
    int forgotten = updates ? 0 : outline_line_of(m->outline, "update");
    if (forgotten)
        return model_diagnostic(NULL, forgotten,
                                "update is never called: add {\"particles\": \"update\"} to \"passes\"");
    if (json_object_get(everything, "sim.pointer")) m->inputs |= INPUT_POINTER;
    if (json_object_get(everything, "sim.camera")) m->inputs |= INPUT_CAMERA;
    return NULL;
}
