#include "worker/restore.h"

#include "formats/checkpoint.h"
#include "formats/npy.h"
#include "formats/table.h"
#include "model/items.h"
#include "model/settings.h"

static fault *describe(json_t *meta, const program *p, json_t **result, blob **source) {
    json_int_t step = (json_int_t)json_whole_at(json_object_get(meta, "run"), "step");
    json_t *made_by = json_object(), *value;
    const char *key;
    json_object_foreach(json_object_get(meta, "made_by"), key, value) {
        if (json_object_size(made_by) < 8 && json_is_string(value))
            json_object_set_new(made_by, key, json_sprintf("%.200s", json_string_value(value)));
    }
    uint64_t clock = (uint64_t)step +
                     (uint64_t)json_integer_value(json_object_get(json_object_get(meta, "recording"), "clock_offset"));
    *result = json_pack("{sOsOsIsIsO?so}", "settings", p->settings, "model", json_object_get(meta, "model"), "step",
                        step, "clock", (json_int_t)clock, "note", json_object_get(meta, "note"), "made_by", made_by);
    return blob_from(p->model->file, p->model->file_size, source);
}

static fault *open_checkpoint(blob *file, npz **z, json_t **meta, program *p) {
    TRY(blob_map(file));
    TRY(checkpoint_open(file, z, meta, &p->model));
    return checkpoint_blame(settings_restore(p->model, json_object_get(*meta, "settings"), &p->settings));
}

fault *restore_inspect(blob *file, json_t **result, blob **source) {
    AUTO_PROGRAM program p = {0};
    AUTO_NPZ npz *z = NULL;
    json_auto_t *meta = NULL;
    TRY(open_checkpoint(file, &z, &meta, &p));
    return describe(meta, &p, result, source);
}

static fault *open_program(npz *z, program *p, const device_limits *limits) {
    program_offer offers[MODEL_FILES] = {0};
    fault *f = NULL;
    for (int i = 0; i < MODEL_FILES && !f; i++)
        if ((offers[i].name = (char *)settings_file(p->settings, p->model, i)))
            f = checkpoint_member(z, CHECKPOINT_FILES, offers[i].name, &offers[i].file);
    if (!f) f = program_open(p, limits, &(program){0}, offers);
    for (int i = 0; i < MODEL_FILES; i++) blob_free(&offers[i].file);
    return f;
}

static fault *load_item(npz *z, program *p, const model_item *item) {
    AUTO_FREE char *member = memory_format("%s.npy", item->name);
    AUTO_FREE char *file = NULL;
    size_t index, size;
    const void *values;
    layout l = program_layout(p, item);
    if (!npz_find(z, member, &index)) return fault_new(FAULT_bad_array, "it lacks %s", item->name);
    TRY(npz_read(z, index, l.any_size ? INT32_MAX : 4 * layout_values(&l) + UINT16_MAX, &file, &size));
    TRY(npy_read_exact(file, size, &l, &values));
    TRY(program_write(p, &l, values));
    return checkpoint_member(z, CHECKPOINT_START, item->name, program_start_of(p, item));
}

static fault *load_start(json_t *start, program *p) {
    const check_rule rules[] = {
        {"count", CHECK_WHOLE, .required = true, .min = p->model->fields.count > 0, .max = UINT32_MAX},
        {"living", CHECK_WHOLE, .required = true, .max = json_number_at(start, "count")},
        {0}};
    TRY(check_object(start, "start", rules));
    program_set_start(p, json_whole_at(start, "count"), json_whole_at(start, "living"));
    return NULL;
}

static fault *load(npz *z, json_t *meta, program *p, const device_limits *limits) {
    json_t *run = json_object_get(meta, "run");
    TRY(open_program(z, p, limits));
    TRY(load_start(json_object_get(meta, "start"), p));
    TRY(engine_clear(p->engine));
    TRY(engine_resume(p->engine, run));
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        ITEMS_EACH(item, *model_items_of(p->model, kind)) {
            if (!item->image.keyboard) TRY(load_item(z, p, item));
        }
    }
    engine_finish_resume(p->engine, run);
    return NULL;
}

/* Values that are not finite are looked for anew, because a user may have edited them. */
static void restore_stop(runner *r, json_t *meta) {
    json_t *saved = json_object_get(meta, "error");
    fault_code code = fault_code_of(saved);
    bool stands = code == FAULT_too_many_pairs || code == FAULT_loop_cut || code == FAULT_does_not_fit;
    fault *f = engine_verify(r->program.engine);
    stands = stands && !f;
    if (stands)
        f = fault_with(fault_new(code, "%s", fault_message(saved)), "step",
                       json_integer((json_int_t)engine_step(r->program.engine)));
    runner_stop(r, f);
    r->failed |= stands && json_is_true(json_object_get(meta, "failed"));
}

fault *restore_run(runner *r, blob *file, const char *folder, json_t **result, blob **source) {
    AUTO_PROGRAM program next = {0};
    AUTO_NPZ npz *z = NULL;
    json_auto_t *meta = NULL;
    TRY(open_checkpoint(file, &z, &meta, &next));
    TRY(checkpoint_blame(load(z, meta, &next, &r->limits)));
    TRY(describe(meta, &next, result, source));
    if (folder && json_object_get(meta, "recording"))
        TRY(recorder_resume(folder, json_object_get(meta, "recording"), &r->recorder));

    runner_interrupt(r, "a checkpoint");
    runner_adopt(r, &next);
    runner_set_paused(r, true);
    snprintf(r->model_name, sizeof r->model_name, "%s", json_string_at(meta, "model"));
    restore_stop(r, meta);
    json_auto_t *identity = device_identity();
    json_object_set_new(*result, "exact", json_boolean(json_equal(identity, json_object_get(meta, "made_by"))));
    return NULL;
}
