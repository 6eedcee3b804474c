#include "model/model.h"

#include "model/foreign.h"
#include "model/functions.h"
#include "model/header.h"
#include "model/hooks.h"
#include "model/images.h"
#include "model/items.h"
#include "model/passes.h"
#include "model/settle.h"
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

fault *model_parse(const char *file, size_t size, model **out) {
    model *m = *out = memory_new(sizeof *m);
    m->references = 1;
    m->file = memcpy(memory_new(size + 1), file, size);
    m->file_size = size;
    if (strlen(m->file) != size) return model_diagnostic(NULL, 1, "the file holds NUL bytes; save it as UTF-8 text");
    if (foreign_recognise(m->file)) return foreign_parse(m);

    AUTO_FREE char *code = NULL;
    source_header header;
    TRY(source_split(m->file, &code, &header));
    fault *f = json_parse(header.text, header.size, &m->header);
    if (f || (f = header_read(m))) return place_fault(f, &header);
    for (int i = 0; i < m->measures.count; i++) {
        AUTO_FREE char *path = check_path("measures", m->measures.at[i].name);
        m->measures.at[i].line = source_key_line(&header, path);
    }
    TRY(source_expand(code, &m->code, &m->extensions));
    TRY(settle_code(m));
    const char *uniform = source_find_word(m->code, "uniform");
    if (uniform)
        return model_diagnostic(
            NULL, source_line_of(m->code, uniform),
            "nothing would set a uniform; declare it under \"params\" in the header, or read sim.time");
    m->outline = outline_create(m->code);
    TRY(functions_check(m));
    m->joins = passes_can_join(m);
    return hooks_extract(m);
}

model *model_retain(model *m) {
    m->references++;
    return m;
}

void model_release(model **m) {
    if (*m && --(*m)->references == 0) {
        free((*m)->file);
        free((*m)->code);
        free((*m)->macros);
        free((*m)->extensions);
        outline_free((*m)->outline);
        for (int i = 0; i < (*m)->pass_count; i++) free((*m)->passes[i].code);
        free((*m)->hooks_code);
        json_decref((*m)->hooks);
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

const model_items *model_items_of(const model *m, item_kind kind) {
    return kind == ITEM_FIELD ? &m->fields : kind == ITEM_IMAGE ? &m->images : &m->arrays;
}

static fault *no_field(const char *name, json_t *known) {
    return fault_suggest(fault_new(FAULT_no_field, "the model has no field \"%.80s\"", name), name, known);
}

fault *model_field(const model *m, const char *name, const model_item **field) {
    json_auto_t *known = json_object();
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        if ((*field = model_find(model_items_of(m, kind), name))) return NULL;
        items_list_names(model_items_of(m, kind), known);
    }
    return no_field(name, known);
}

fault *model_point_field(const model *m, const char *name, const model_item **field) {
    static const model_item row = {"id", {"uint", SCALAR_UINT, 1, 0}, .offset = -1};
    bool texels = m->position && m->position->kind == ITEM_IMAGE;
    json_auto_t *known = json_object();
    ITEMS_EACH(item, *(texels ? &m->images : &m->fields)) {
        if (texels && !images_same_size(item, m->position)) continue;
        if (strcmp((*field = item)->name, name) == 0) return NULL;
        json_object_set_new(known, item->name, json_null());
    }
    *field = &row;
    return m->position && strcmp(name, "id") == 0 ? NULL : no_field(name, known);
}

fault *model_parse_blob(const blob *file, model **m) {
    AUTO_BLOB blob *mapped = NULL;
    TRY(blob_share(file, &mapped));
    TRY(blob_map(mapped));
    return model_parse(mapped->data, mapped->size, m);
}
