#include "worker/snapshot.h"

#include "model/items.h"

#include <stdlib.h>
#include <string.h>

fault *snapshot_add(program *p, const model_item *field, table *t) {
    const void *values;
    TRY(engine_read(p->engine, field, &values));
    table_part *part = &t->parts[t->count++];
    *part = (table_part){.layout = program_layout(p, field)};
    size_t bytes = 4 * layout_values(&part->layout);
    part->values = part->owned = memcpy(memory_checked(malloc(bytes + 1)), values, bytes);
    if (field->kind == ITEM_FIELD) t->rows = part->layout.sizes[0];
    return NULL;
}

fault *snapshot_take(program *p, json_t *options, table *t) {
    t->step = engine_step(p->engine);
    t->time = engine_time(p->engine);
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++)
        ITEMS_EACH(item, *model_items_of(p->model, kind)) TRY(snapshot_add(p, item, t));
    return NULL;
}
