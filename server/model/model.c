#include "model/model.h"

#include "model/header.h"
#include "model/source.h"

#include <stdlib.h>
#include <string.h>

fault *model_diagnostic(fault *f, int line, const char *message) {
    if (!f) f = fault_with(fault_new(FAULT_bad_model, "line %d: %s", line, message), "diagnostics", json_array());
    json_auto_t *text = fault_new(FAULT_bad_model, "%s", message);
    json_array_append_new(json_object_get(f, "diagnostics"),
                          json_pack("{siss}", "line", line, "message", fault_message(text)));
    return f;
}

/* Turns a fault in the header into a diagnostic on the line that it concerns, keeping its details. */
static fault *place_fault(fault *cause, const source_header *header) {
    json_auto_t *owned = cause;
    const char *path = json_string_at(owned, "field");
    int line = path ? source_key_line(header, path) : header->line + (int)json_number_at(owned, "line") - 1;
    AUTO_FREE char *message = memory_format("header: %s", fault_message(owned));
    fault *f = model_diagnostic(NULL, line, message);
    json_object_del(owned, "line");
    json_object_update_missing(f, owned);
    return f;
}

static fault *find_hooks(model *m) {
    const char *code = m->code;
    const struct {
        const char *name, *parameters;
        const char *key; /* Of the header, if the function goes with one. */
        bool needed;
    } hooks[HOOK_COUNT] = {
        [HOOK_INIT] = {"init", "inout Particle p", NULL, true},
        [HOOK_PREPARE] = {"prepare", "inout PerStep v", "per_step", m->per_step.count > 0},
        [HOOK_INTERACT] = {"interact", "Particle p, Particle q, inout Sums s", "neighbours", m->neighbours},
        [HOOK_UPDATE] = {"update", m->neighbours ? "inout Particle p, Sums s" : "inout Particle p", NULL, true},
    };
    for (int i = 0; i < HOOK_COUNT; i++) {
        bool fits;
        const char *found = source_find_function(code, hooks[i].name, hooks[i].parameters, &fits);
        m->hooks[i] = hooks[i].needed ? found : NULL;
        if (fits == hooks[i].needed) continue;
        AUTO_FREE char *message =
            fits ? memory_format("%s is never called, because the header has no \"%s\"", hooks[i].name, hooks[i].key)
                 : memory_format("a model %s neighbours must define void %s(%s)", m->neighbours ? "with" : "without",
                                 hooks[i].name, hooks[i].parameters);
        return model_diagnostic(NULL, found ? source_line_of(code, found) : source_last_line(code), message);
    }
    return NULL;
}

fault *model_parse(const char *file, size_t size, model **out) {
    model *m = *out = memory_new(sizeof *m);
    m->references = 1;
    m->file = memcpy(memory_new(size + 1), file, size);
    m->file_size = size;

    AUTO_FREE char *code = NULL;
    source_header header;
    TRY(source_split(m->file, size, &code, &header));
    fault *f = json_parse(header.text, header.size, &m->header);
    if (f || (f = header_read(m))) return place_fault(f, &header);
    for (int i = 0; i < m->measures.count; i++) {
        AUTO_FREE char *path = check_path("measures", m->measures.at[i].name);
        m->measures.at[i].line = source_key_line(&header, path);
    }
    const char *uniform = source_find_word(code, "uniform");
    if (uniform)
        return model_diagnostic(
            NULL, source_line_of(code, uniform),
            "nothing would set a uniform; declare it under \"params\" in the header, or read sim.time");
    TRY(source_expand(code, &m->code, &m->extensions));
    return find_hooks(m);
}

model *model_retain(model *m) {
    m->references++;
    return m;
}

void model_release(model **m) {
    if (*m && --(*m)->references == 0) {
        free((*m)->file);
        free((*m)->code);
        free((*m)->extensions);
        json_decref((*m)->header);
        free(*m);
    }
    *m = NULL;
}

const model_item *model_find(const model_items *items, const char *name) {
    for (int i = 0; name && i < items->count; i++)
        if (strcmp(items->at[i].name, name) == 0) return &items->at[i];
    return NULL;
}

fault *model_field(const model *m, const char *name, const model_item **field) {
    if ((*field = model_find(&m->fields, name))) return NULL;
    return fault_suggest(fault_new(FAULT_no_field, "the model has no field \"%.80s\"", name), name,
                         json_object_get(m->header, "fields"));
}
