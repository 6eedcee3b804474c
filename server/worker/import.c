#include "worker/import.h"

#include "formats/npy.h"
#include "formats/table.h"
#include "model/items.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static fault *choose_count(const program *old, size_t rows, uint64_t *count) {
    const model *m = old->model;
    *count = json_whole_at(old->settings, "count");
    if (rows) *count = m->population ? MAX(*count, rows) : rows;
    if (!m->strand_length || *count % m->strand_length == 0) return NULL;
    return fault_new(FAULT_bad_array, "the file has %zu rows, which is no multiple of the strands' length, %u", rows,
                     m->strand_length);
}

static fault *write_part(program *p, table_part *part) {
    const model_item *item = part->layout.field;
    TRY(program_write(p, &part->layout, part->values));
    if (engine_step(p->engine) == 0) {
        blob **start = program_start_of(p, item);
        blob_free(start);
        TRY(blob_create(start));
        TRY(npy_write(*start, &part->layout, part->values));
    }
    free(part->owned);
    part->values = part->owned = NULL;
    return NULL;
}

fault *import_state(program *next, program *old, const blob *file, json_t *options, json_t *from_init) {
    AUTO_TABLE table t = {0};
    uint64_t count;
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++)
        ITEMS_EACH(item, *model_items_of(old->model, kind)) t.parts[t.count++].layout = program_layout(old, item);
    TRY(table_read(file->data, file->size, old->model, options, &t));
    blob_rest(file);
    TRY(choose_count(old, t.rows, &count));
    TRY(program_resize(next, old, count));
    TRY(program_clear(next));
    TRY(t.rows ? engine_repopulate(next->engine, old->engine, t.rows)
               : engine_inherit(next->engine, old->engine, NULL));
    bool starts = t.rows && engine_step(old->engine) == 0;
    if (starts) program_set_start(next, count, t.rows);
    for (table_part *part = t.parts; part < t.parts + t.count; part++) {
        const model_item *item = part->layout.field;
        if (item->image.keyboard || (item->kind == ITEM_FIELD && strcmp(item->name, "id") == 0)) continue;
        if (item->kind == ITEM_FIELD && starts) blob_free(program_start_of(next, item));
        blob_rest(file);
        if (part->values) TRY(write_part(next, part));
        else if (item->kind == ITEM_FIELD && t.rows) json_array_append_new(from_init, json_string(item->name));
    }
    return engine_render(next->engine);
}
