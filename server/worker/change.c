#include "worker/change.h"

#include "formats/npy.h"
#include "model/settings.h"

#include <inttypes.h>
#include <xxhash.h>

static fault *write_field(runner *r, const model_item *field, const blob *file) {
    AUTO_FREE void *converted = NULL;
    const void *values;
    TRY(npy_read(file->data, file->size, field, r->count, &values, &converted));
    r->version++;
    return engine_write(r->engine, field, values);
}

/* Uploads may have replaced the values that made the session fail. */
static void review_failure(runner *r) {
    if (r->failed && fault_code_of(r->stopped) == FAULT_not_finite) runner_stop(r, engine_verify(r->engine));
}

static fault *upload(runner *r, json_t *description, blob **file) {
    const model_item *field;
    TRY(model_field(r->model, json_string_at(description, "field"), &field));
    TRY(blob_map(*file));
    TRY(write_field(r, field, *file));
    XXH128_hash_t hash = XXH3_128bits((*file)->data, (*file)->size);
    json_object_set_new(description, "hash", json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64));
    if (engine_step(r->engine) == 0) {
        blob **kept = &r->start[field - r->model->fields.at];
        blob_free(kept);
        *kept = *file;
        *file = NULL;
    }
    review_failure(r);
    return NULL;
}

static fault *reset(runner *r) {
    runner_interrupt(r, "a reset");
    r->version++;
    TRY(engine_clear(r->engine));
    runner_stop(r, engine_reset(r->engine));
    r->failed = r->stopped != NULL; /* If init was cut short, there is no state to go on from. */
    for (int i = 0; i < r->model->fields.count; i++)
        if (r->start[i]) TRY(write_field(r, &r->model->fields.at[i], r->start[i]));
    review_failure(r);
    runner_restart_pace(r);
    return NULL;
}

fault *change_apply(runner *r, json_t *change, blob **file) {
    json_t *paused = json_object_get(change, "paused"), *uploaded = json_object_get(change, "upload");
    if (json_is_false(paused) && r->failed) return json_incref(r->stopped);
    json_object_set_new(change, "step", json_integer((json_int_t)engine_step(r->engine)));
    if (uploaded) TRY(upload(r, uploaded, file));
    if (json_object_get(change, "reset")) return reset(r);

    bool affects_steps =
        json_object_get(change, "params") || json_object_get(change, "dt") || json_object_get(change, "max_pairs");
    settings_apply(r->settings, change);
    if (affects_steps) engine_configure(r->engine, r->settings);
    if (json_object_get(change, "rate")) runner_restart_pace(r);
    if (!r->failed && (affects_steps || uploaded || json_is_false(paused))) runner_stop(r, NULL);
    if (json_is_true(paused)) runner_interrupt(r, "a pause");
    if (paused) runner_set_paused(r, json_is_true(paused));
    return NULL;
}
