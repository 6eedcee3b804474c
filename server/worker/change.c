#include "worker/change.h"

#include "model/settings.h"
#include "worker/import.h"

/* Uploads may have replaced the values that made the session fail. */
static void review_failure(runner *r) {
    if (r->failed && fault_code_of(r->stopped) == FAULT_not_finite) runner_stop(r, engine_verify(r->program.engine));
}

/* The change may have removed the cause of a stop. */
static void clear_stop(runner *r) {
    if (r->failed) review_failure(r);
    else runner_stop(r, NULL);
}

static void render(runner *r) {
    if (!r->program.model->images.count) return;
    r->version++;
    fault *f = engine_render(r->program.engine);
    if (f && !r->failed) runner_stop(r, f);
    else json_decref(f);
}

static fault *upload(runner *r, const char *name, blob *file) {
    const model_item *field;
    TRY(model_field(r->program.model, name, &field));
    TRY(program_upload(&r->program, field, file));
    r->version++;
    clear_stop(r);
    if (!field->image.rendered) render(r);
    return NULL;
}

static fault *reset(runner *r) {
    TRY(program_check_precision(&r->program));
    AUTO_PROGRAM program resized = {0};
    if (r->program.start_count != json_whole_at(r->program.settings, "count"))
        TRY(program_resize(&resized, &r->program, r->program.start_count));
    runner_interrupt(r, "a reset");
    if (resized.engine) runner_adopt(r, &resized);
    r->version++;
    fault *unloaded = program_clear(&r->program);
    if (r->program.start_living) engine_set_living(r->program.engine, r->program.start_living);
    runner_stop(r, unloaded ? json_incref(unloaded) : engine_reset(r->program.engine));
    r->failed = r->stopped != NULL; /* If init was cut short, there is no state to go on from. */
    TRY(unloaded);
    TRY(program_restore(&r->program));
    review_failure(r);
    render(r);
    runner_restart_pace(r);
    return NULL;
}

/* The new program is built beside the old, which nothing touches until it has succeeded. */
static fault *replace_source(runner *r, const blob *file, json_t *renewed) {
    AUTO_PROGRAM program next = {0};
    program old = r->program;
    TRY(model_parse(file->data, file->size, &next.model));
    TRY(settings_adapt(old.model, old.settings, next.model, &next.settings, renewed));
    TRY(program_open(&next, &r->limits, &old, r->offers));
    TRY(program_clear(&next));
    TRY(program_inherit(&next, &old, renewed));
    TRY(engine_render(next.engine));
    runner_adopt(r, &next);
    clear_stop(r);
    return NULL;
}

static fault *replace_state(runner *r, const blob *file, json_t *options, json_t *from_init) {
    AUTO_PROGRAM program next = {0};
    TRY(import_state(&next, &r->program, file, options, from_init));
    runner_adopt(r, &next);
    clear_stop(r);
    return NULL;
}

/* The daemon's check may have been against the source before this one. */
static fault *configure(runner *r, json_t *change) {
    program *p = &r->program;
    json_t *paused = json_object_get(change, "paused");
    TRY(settings_check_change(p->model, p->settings, change));
    if (json_is_false(paused) && r->failed) return json_incref(r->stopped);
    unsigned inputs = settings_inputs(change);
    bool tuned = json_object_get(change, "params") || json_object_get(change, "dt"),
         budgeted = json_object_get(change, "max_pairs"), redraws = tuned || inputs & p->model->inputs;

    json_auto_t *settings = json_deep_copy(p->settings);
    settings_apply(settings, change);
    if (tuned || budgeted || inputs) TRY(engine_configure(p->engine, settings));
    json_object_update(p->settings, settings);
    if (inputs & INPUT_POINTER) json_object_set(change, "pointer", json_object_get(settings, "pointer"));

    if (json_object_get(change, "rate")) runner_restart_pace(r);
    if (!r->failed && (redraws || budgeted || json_is_false(paused))) runner_stop(r, NULL);
    if (json_is_true(paused)) runner_interrupt(r, "a pause");
    if (paused) runner_set_paused(r, json_is_true(paused));
    if (redraws) render(r);
    return NULL;
}

static json_t *new_list(json_t *change, const char *key) {
    json_object_set_new(change, key, json_array());
    return json_object_get(change, key);
}

static fault *apply(runner *r, json_t *change, blob *file) {
    json_t *uploaded = json_object_get(change, "upload"), *state = json_object_get(change, "state");
    if (!uploaded && !state && !json_object_get(change, "source"))
        return json_object_get(change, "reset") ? reset(r) : configure(r, change);
    if (!file) return fault_new(FAULT_overloaded, "the worker has run out of descriptors");
    TRY(blob_map(file));
    if (uploaded) return upload(r, json_string_at(uploaded, "field"), file);
    if (state) return replace_state(r, file, state, new_list(change, "from_init"));
    return replace_source(r, file, new_list(change, "renewed"));
}

fault *change_apply(runner *r, json_t *change, blob *file) {
    uint64_t step = engine_step(r->program.engine), count = json_whole_at(r->program.settings, "count");
    TRY(apply(r, change, file));
    json_object_set_new(change, "step", json_integer((json_int_t)step));
    if (count != json_whole_at(r->program.settings, "count"))
        json_object_set(change, "count", json_object_get(r->program.settings, "count"));
    return NULL;
}
