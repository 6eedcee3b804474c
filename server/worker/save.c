#include "worker/save.h"

#include "base/clock.h"
#include "base/pool.h"
#include "formats/checkpoint.h"
#include "formats/npy.h"
#include "model/items.h"
#include "model/settings.h"
#include "model/source.h"
#include "worker/report.h"
#include "worker/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* With more than this waiting to be written, further requests are refused. */
#define MAX_QUEUED_BYTES ((size_t)4 << 30)

typedef struct {
    pool_job base;
    json_t *request, *result;
    json_t *meta; /* Of a checkpoint. */
    model *model;
    table table;
    size_t bytes;
    struct {
        char *name;
        blob *file;
    } extras[MODEL_FILES + (ITEM_ARRAY + 1) * MODEL_MAX_ITEMS];
    size_t extra_count;
    const runner *recording; /* If the checkpoint counts on its frames. */
    blob *out;
    fault *failure;
} job;

static size_t queued_bytes;

static void release(job **freed) {
    job *j = *freed;
    if (!j) return;
    for (size_t i = 0; i < j->extra_count; i++) {
        free(j->extras[i].name);
        blob_free(&j->extras[i].file);
    }
    table_free(&j->table);
    model_release(&j->model);
    json_decref(j->request);
    json_decref(j->result);
    json_decref(j->meta);
    blob_free(&j->out);
    free(j);
}

#define AUTO_JOB __attribute__((cleanup(release)))

static fault *add_bytes(npz *z, const char *name, const char *bytes, size_t size) {
    return npz_add(z, name, npy_bytes_header(size), bytes, size);
}

static fault *write_checkpoint(job *j) {
    AUTO_FREE char *meta = json_text(j->meta, true);
    AUTO_FREE char *bundle = source_bundle(j->model->file);
    AUTO_NPZ npz *z = NULL;
    TRY(npz_create(j->out, &z));
    TRY(add_bytes(z, CHECKPOINT_META, meta, strlen(meta)));
    TRY(add_bytes(z, CHECKPOINT_SOURCE, j->model->file, j->model->file_size));
    TRY(add_bytes(z, CHECKPOINT_BUNDLE, bundle, strlen(bundle)));
    for (size_t i = 0; i < j->extra_count; i++) {
        TRY(blob_map(j->extras[i].file));
        TRY(add_bytes(z, j->extras[i].name, j->extras[i].file->data, j->extras[i].file->size));
    }
    for (const table_part *p = j->table.parts; p < j->table.parts + j->table.count; p++)
        TRY(npz_add(z, p->layout.field->name, npy_header(&p->layout), p->values, 4 * layout_values(&p->layout)));
    return npz_finish(z);
}

static void write_file(pool_job *base) {
    job *j = (job *)base;
    j->failure = j->meta ? write_checkpoint(j) : table_write(&j->table, j->request, j->out);
}

static void answer(pool_job *base) {
    AUTO_JOB job *j = (job *)base;
    queued_bytes -= j->bytes;
    if (!j->failure && j->recording && j->recording->recorder)
        j->failure = json_incref(recorder_failure(j->recording->recorder));
    report_answer(json_integer_value(json_object_get(j->request, "id")), j->failure, j->result, j->out);
}

static fault *begin(runner *r, json_t *request, blob **into, job **out) {
    job *j = *out = memory_new(sizeof *j);
    if (queued_bytes > MAX_QUEUED_BYTES)
        return fault_new(FAULT_overloaded, "the session is still writing earlier downloads; try again");
    j->request = json_deep_copy(request);
    j->model = model_retain(r->program.model);
    j->result = json_pack("{sI}", "step", (json_int_t)engine_step(r->program.engine));
    if (!into || !*into) return blob_create(&j->out);
    j->out = *into;
    *into = NULL;
    return NULL;
}

static void submit(job **taken) {
    job *j = *taken;
    *taken = NULL;
    for (int i = 0; i < j->table.count; i++) j->bytes += 4 * layout_values(&j->table.parts[i].layout);
    queued_bytes += j->bytes;
    j->base = (pool_job){.run = write_file, .done = answer, .after_all = j->recording};
    pool_submit(&j->base);
}

fault *save_state(runner *r, json_t *request) {
    AUTO_JOB job *j = NULL;
    TRY(table_check_options(r->program.model, request, ""));
    TRY(begin(r, request, NULL, &j));
    TRY(snapshot_take(&r->program, request, &j->table));
    submit(&j);
    return NULL;
}

static fault *add_extra(job *j, const char *folder, const char *name, const blob *file) {
    AUTO_FREE char *member = memory_format("%s%s", folder, name);
    for (size_t i = 0; i < j->extra_count; i++)
        if (strcmp(j->extras[i].name, member) == 0) return NULL;
    j->extras[j->extra_count].name = memory_format("%s", member);
    return blob_share(file, &j->extras[j->extra_count++].file);
}

static fault *take_state(job *j, program *p) {
    for (int i = 0; i < MODEL_FILES; i++)
        if (p->files[i]) TRY(add_extra(j, CHECKPOINT_FILES, settings_file(p->settings, p->model, i), p->files[i]));
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        ITEMS_EACH(item, *model_items_of(p->model, kind)) {
            const blob *upload = *program_start_of(p, item);
            if (upload) TRY(add_extra(j, CHECKPOINT_START, item->name, upload));
            TRY(snapshot_add(p, item, &j->table));
        }
    }
    return NULL;
}

fault *save_checkpoint(runner *r, json_t *request, blob **into) {
    program *p = &r->program;
    double start = clock_now();
    AUTO_JOB job *j = NULL;
    TRY(begin(r, request, into, &j));
    TRY(take_state(j, p));
    if (r->recorder && json_is_true(json_object_get(request, "resumable"))) j->recording = r;
    json_t *settings = json_deep_copy(p->settings);
    json_object_set_new(settings, "paused", json_true());
    j->meta = json_pack("{sisssososos{sIsI}so?sbso*so*}", "format", CHECKPOINT_FORMAT, "model", r->model_name,
                        "made_by", device_identity(), "settings", settings, "run", engine_save(p->engine), "start",
                        "count", (json_int_t)p->start_count, "living", (json_int_t)p->start_living, "error",
                        json_deep_copy(r->stopped), "failed", r->failed, "note",
                        json_deep_copy(json_object_get(request, "note")), "recording",
                        j->recording ? recorder_flush(r->recorder) : NULL);
    json_object_update_new(j->result, json_pack("{sIsfsf}", "clock", (json_int_t)runner_clock(r), "pause",
                                                clock_now() - start, "work", r->work));
    submit(&j);
    return NULL;
}
