#include "worker/snapshot.h"

#include "formats/pages.h"
#include "model/items.h"

fault *snapshot_add(program *p, const model_item *field, table *t) {
    const void *values;
    TRY(engine_read(p->engine, field, &values));
    table_part *part = &t->parts[t->count++];
    *part = (table_part){.layout = program_layout(p, field)};
    part->values = part->owned = pages_copy(values, 4 * layout_values(&part->layout));
    if (field->kind == ITEM_FIELD) t->rows = part->layout.sizes[0];
    return NULL;
}

/* Without a population, the ids are the rows. */
static fault *add_ids(program *p, const model_item *id, table *t) {
    if (id->offset >= 0) return snapshot_add(p, id, t);
    t->rows = engine_alive(p->engine);
    uint32_t *ids = pages_new(4 * t->rows);
    for (size_t row = 0; row < t->rows; row++) ids[row] = (uint32_t)row;
    t->parts[t->count++] = (table_part){{id, 1, .sizes = {t->rows}}, ids, ids};
    return NULL;
}

static fault *add_if_wanted(program *p, json_t *options, const model_item *item, table *t) {
    if (!table_wants(p->model, options, item)) return NULL;
    TRY(snapshot_add(p, item, t));
    if (item->kind == ITEM_FIELD || table_wants_points(options)) table_turn(&t->parts[t->count - 1], options, true);
    return NULL;
}

fault *snapshot_take(program *p, json_t *options, table *t) {
    const model *m = t->model = p->model;
    const model_item *id = NULL;
    t->step = engine_step(p->engine);
    t->time = engine_time(p->engine);
    if (m->fields.count || table_wants_points(options)) TRY(model_point_field(m, "id", &id));
    if (id) TRY(add_ids(p, id, t));
    if (m->position) TRY(add_if_wanted(p, options, m->position, t));
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        ITEMS_EACH(item, *model_items_of(m, kind)) {
            if (item != id && item != m->position) TRY(add_if_wanted(p, options, item, t));
        }
    }
    if (table_wants_points(options)) t->rows = engine_alive(p->engine);
    if (!json_string_is(json_object_get(options, "format"), "ply")) return NULL;
    t->looks = pages_new(8 * t->rows);
    return render_looks(p->renderer, p->settings, t->looks);
}
