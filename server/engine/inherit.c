/* Carries a run over to an engine with other code. */
#include "engine/state.h"
#include "model/items.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static bool same_shape(engine_shape a, engine_shape b) {
    return a.rank == b.rank && memcmp(a.sizes, b.sizes, sizeof a.sizes) == 0;
}

/* The old engine's item that this one goes on from, or NULL. */
static const model_item *predecessor(const engine *e, const engine *old, const model_item *item) {
    const model *m = old->model;
    const model_item *found = model_find(model_items_of(m, item->kind), item->name);
    if (!found || strcmp(found->type.glsl, item->type.glsl) != 0 || found->type.length != item->type.length)
        return NULL;
    if (item->kind != ITEM_IMAGE) return found;
    if (found->image.keyboard || found->image.dimensions != item->image.dimensions) return NULL;
    /* An image that only ever came from the source or a file follows the new source. */
    if (!item->image.writes) return found->image.writes || old->textures[found - m->images.at].given ? found : NULL;
    return same_shape(engine_shape_of(e, item), engine_shape_of(old, found)) ? found : NULL;
}

static fault *carry(engine *e, engine *old, const model_item *item, const model_item *from) {
    const void *values;
    TRY(engine_read(old, from, &values));
    if (item->kind == ITEM_FIELD) return transfer_write_rows(e, item, values, old->population.living);
    engine_shape shape = engine_shape_of(old, from);
    if (!same_shape(shape, engine_shape_of(e, item))) TRY(engine_reshape(e, item, shape));
    return engine_write(e, item, values);
}

static fault *carry_all(engine *e, engine *old, const model_items *items, json_t *renewed) {
    ITEMS_EACH(item, *items) {
        if (item->image.keyboard || strcmp(item->name, "id") == 0) continue;
        const model_item *from = predecessor(e, old, item);
        if (from) TRY(carry(e, old, item, from));
        else json_array_append_new(renewed, json_string(item->name));
    }
    return NULL;
}

static void carry_history(engine *e, const engine *old) {
    const model_items *measures = &e->model->measures, *old_measures = &old->model->measures;
    e->samples = measures->count ? old->samples : 0;
    for (size_t i = 0; i < MIN(e->samples, STATE_HISTORY); i++) {
        e->history[i] = old->history[i];
        for (int m = 0; m < measures->count; m++) {
            const model_item *from = model_find(old_measures, measures->at[m].name);
            e->history[i].values[m] = from ? old->history[i].values[from - old_measures->at] : NAN;
        }
    }
}

static void carry_clock(engine *e, const engine *old) {
    e->step = old->step;
    bool same_dt = e->run.own.exact_dt == old->run.own.exact_dt;
    e->run.own.origin_step = same_dt ? old->run.own.origin_step : (double)old->step;
    e->run.own.origin_time = same_dt ? old->run.own.origin_time : engine_time(old);
    input_inherit(e, old);
    engine_upload_run(e);
    carry_history(e, old);
}

static fault *carry_surroundings(engine *e, engine *old, json_t *renewed) {
    TRY(engine_reset(e));
    TRY(carry_all(e, old, &e->model->images, renewed));
    return carry_all(e, old, &e->model->arrays, renewed);
}

fault *engine_repopulate(engine *e, engine *old, size_t living) {
    engine_set_living(e, living);
    TRY(carry_surroundings(e, old, NULL));
    if (e->model->images.count || e->model->arrays.count) TRY(engine_init_particles(e, false));
    carry_clock(e, old);
    return NULL;
}

fault *engine_inherit(engine *e, engine *old, json_t *renewed) {
    const model *m = e->model;
    if (m->population && old->run.count) storage_set_population(e, old->population);
    TRY(carry_surroundings(e, old, renewed));
    bool ids = m->population && old->model->population;
    if (ids) TRY(carry(e, old, model_find(&m->fields, "id"), model_find(&old->model->fields, "id")));
    /* New fields come from the particles' own ids, and from the images as they are now. */
    if (ids || (m->fields.count && m->images.count)) TRY(engine_init_particles(e, ids));
    TRY(carry_all(e, old, &m->fields, renewed));

    carry_clock(e, old);
    return NULL;
}
