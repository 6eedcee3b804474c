#include "model/hooks.h"

#include "base/assets.h"
#include "model/items.h"
#include "model/source.h"

#include <string.h>

static const struct {
    source_function function;
    const char *type; /* That only this hook has a use for. */
} hooks[] = {
    {{"void", "vertex", "Particle p, inout Vertex v"}, "Vertex"},
    {{"vec3", "shade", "Surface s"}, "Surface"},
    {{"vec4", "prop", "int i"}, NULL},
};

static bool uses_member(json_t *reached, const char *variable, size_t length, const char *member) {
    AUTO_FREE char *use = memory_format("%.*s.%s", (int)length, variable, member);
    return json_object_get(reached, use);
}

/* Whether the code reads this member of any variable that it declares as a Particle. */
static bool uses_field(const char *code, json_t *reached, const char *name) {
    for (const char *at = code; (at = source_find_word(at, "Particle"));) {
        at += strlen("Particle");
        at += strspn(at, " \t\n");
        if (uses_member(reached, at, source_word_length(at), name)) return true;
    }
    return false;
}

static void put_particle(FILE *out, const model *m, const char *code, json_t *reached, json_t *fields) {
    fprintf(out, "struct Particle { uint id; %svec3 position; ", m->strand_length ? "uint strand, vertex; " : "");
    json_array_append_new(fields, json_string("position"));
    ITEMS_EACH(item, *(m->position->kind == ITEM_FIELD ? &m->fields : &m->images)) {
        const model_item *field;
        json_auto_t *unfit = model_point_field(m, item->name, &field);
        if (unfit || item == m->position || strcmp(item->name, "id") == 0 || !uses_field(code, reached, item->name))
            continue;
        fprintf(out, "%s %s; ", item->type.glsl, item->name);
        json_array_append_new(fields, json_string(item->name));
    }
    fputs("};\n", out);
}

static void put_params(FILE *out, const model *m, json_t *reached) {
    bool any = false;
    ITEMS_EACH(param, m->params) {
        AUTO_FREE char *length = memory_format("%s_count", param->name);
        if (!uses_member(reached, "params", 6, param->name) &&
            !(param->type.length && uses_member(reached, "params", 6, length)))
            continue;
        fprintf(out, "%s%s %s", any ? "" : "struct ShoalParams { ", param->type.glsl, param->name);
        if (param->type.length) fprintf(out, "[%d]; int %s", param->type.length, length);
        fputs("; ", out);
        any = true;
    }
    if (any) fputs("};\nuniform ShoalParams params;\n", out);
}

/* Adds the hooks that the code defines to `functions`, and a call of each to `roots`. */
static fault *find_hooks(const model *m, json_t *functions, FILE *roots) {
    for (size_t i = 0; i < COUNT_OF(hooks); i++) {
        source_function wanted = hooks[i].function;
        bool fits;
        const char *found = source_find_function(m->code, wanted, &fits);
        if (!found) found = outline_find_function(m->outline, wanted.name);
        AUTO_FREE char *head = found ? memory_format("%.*s", (int)strcspn(found, "{"), found) : NULL;
        if (fits) {
            json_array_append_new(functions, json_string(wanted.name));
            fprintf(roots, "%s() ", wanted.name);
        } else if (head && hooks[i].type && source_find_word(head, hooks[i].type)) {
            AUTO_FREE char *message =
                memory_format("this draw hook must be %s %s(%s)", wanted.result, wanted.name, wanted.parameters);
            return model_diagnostic(NULL, source_line_of(m->code, found), message);
        }
    }
    return NULL;
}

/* Without #line and empty lines, so that a change to the rest of the model leaves it, and what drivers have cached of
 * it, as it is. */
static char *compact(const char *code) {
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    for (const char *line = code; *(line += strspn(line, " \t\n")); line += strcspn(line, "\n"))
        if (strncmp(line, "#line", strlen("#line")) != 0) fprintf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
    fclose(out);
    return text;
}

fault *hooks_extract(model *m) {
    if (!m->position) return NULL;
    json_auto_t *functions = json_array(), *fields = json_array();
    AUTO_FREE char *roots = NULL;
    size_t size;
    FILE *out = memory_stream(&roots, &size);
    fault *f = find_hooks(m, functions, out);
    fclose(out);
    if (f || !json_array_size(functions)) return f;

    json_auto_t *reached = outline_reach(m->outline, roots);
    AUTO_FREE char *code = outline_keep(m->outline, reached);
    out = memory_stream(&m->hooks_code, &size);
    fputs(assets_find("kernels/engine/", "hooks.glsl")->data, out);
    fputs(assets_find("kernels/engine/", "hash.glsl")->data, out);
    put_particle(out, m, code, reached, fields);
    put_params(out, m, reached);
    fprintf(out, "#line 1\n%s", code);
    outline_write_begin(m->outline, reached, out);
    outline_undefine_macros(m->outline, out);
    fclose(out);
    AUTO_FREE char *text = compact(m->hooks_code);
    m->hooks = json_pack("{sssOsO}", "code", text, "functions", functions, "fields", fields);
    return NULL;
}

bool hooks_define(const model *m, const char *function) {
    return json_lists(json_object_get(m->hooks, "functions"), function);
}
