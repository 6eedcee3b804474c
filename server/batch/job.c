#include "batch/job.h"

#include "base/digest.h"
#include "base/loop.h"
#include "formats/outputs.h"
#include "formats/table.h"
#include "model/items.h"
#include "model/settings.h"
#include "model/view.h"
#include "session/link.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SETTING_RULES = 11, MAX_NAME_BYTES = 200 };

/* A session's settings come first. */
static const check_rule rules[] = {
    {.key = "count"},
    {.key = "size"},
    {"files", .kind = CHECK_OBJECT},
    {.key = "seed"},
    {.key = "measure_every"},
    {"params", .kind = CHECK_OBJECT},
    {.key = "dt"},
    {.key = "camera"},
    {.key = "pointer"},
    {.key = "keys"},
    {.key = "max_pairs"},
    {"steps", CHECK_WHOLE, .max = JSON_MAX_WHOLE},
    {"average_from", CHECK_WHOLE, .max = JSON_MAX_WHOLE},
    {"state", .kind = CHECK_STRING},
    TABLE_READ_RULES,
    {"model", .kind = CHECK_STRING},
    {"checkpoint", .kind = CHECK_STRING},
    {"name", .kind = CHECK_STRING},
    {"sweep", .kind = CHECK_OBJECT},
    {.key = "schedule"},
    {.key = "outputs"},
    {.key = "attachments"},
    {.key = "device"},
    {.key = "paused"},
    {.key = "rate"},
    {.key = "$schema"},
    {0},
};

static fault *parse(const char *path, json_t **document) {
    AUTO_BLOB blob *file = NULL;
    TRY(blob_open(path, &file));
    if (file->size > JOB_MAX_BYTES)
        return fault_new(FAULT_too_large, "a job file may have at most %d bytes", JOB_MAX_BYTES);
    TRY(blob_map(file));
    TRY(json_parse_document(file->data, file->size, document));
    return json_is_object(*document) ? NULL : fault_new(FAULT_bad_value, "a job must be a JSON object");
}

typedef struct {
    job *job;
    fault *fault;
    bool answered;
} inspection;

static fault *take_checkpoint(job *j, link_reply *reply) {
    if (reply->error) return json_incref(reply->error);
    j->restored = json_incref(json_object_get(reply->result, "settings"));
    j->model_name = json_incref(json_object_get(reply->result, "model"));
    j->first_step = json_whole_at(reply->result, "step");
    return model_parse_blob(reply->attached, &j->model);
}

static void on_inspected(void *context, link_reply *reply) {
    inspection *i = context;
    i->fault = take_checkpoint(i->job, reply);
    i->answered = true;
}

static fault *read_checkpoint(job *j, const char *name) {
    AUTO_BLOB blob *file = NULL;
    link_t *worker;
    inspection i = {.job = j};
    TRY(inputs_note(&j->inputs, name));
    TRY(inputs_open(&j->inputs, name, &file));
    TRY(link_open((link_events){0}, &worker));
    i.fault = link_call(worker, json_pack("{ss}", "op", "inspect"), file, on_inspected, &i);
    while (!i.fault && !i.answered) loop_dispatch(true);
    link_close(&worker, NULL);
    return i.fault;
}

static fault *read_model(job *j) {
    json_t *name = json_object_get(j->document, "model"), *checkpoint = json_object_get(j->document, "checkpoint");
    if (name && checkpoint) return check_fault("model", "can't be given with a checkpoint, which holds its own");
    if (!name && !checkpoint) return check_fault("model", "is required, unless the job starts from a \"checkpoint\"");
    TRY(check_value(name ? name : checkpoint, name ? "model" : "checkpoint", &(check_rule){.kind = CHECK_STRING}));
    if (checkpoint) return schedule_blame(read_checkpoint(j, json_string_value(checkpoint)), "checkpoint");
    j->model_name = json_incref(name);
    return inputs_model(&j->inputs, json_string_value(name), &j->model);
}

json_t *job_keys(const job *j, size_t run) {
    json_t *keys = json_copy(j->document);
    sweep_apply(&j->sweep, run, keys);
    return keys;
}

static fault *check_keys(const job *j, json_t *keys) {
    json_auto_t *f = check_object(keys, "", rules);
    const char *key = json_string_at(f, "field");
    if (fault_code_of(f) != FAULT_unknown_key || !model_find(&j->model->params, key)) return json_incref(f);
    json_auto_t *misplaced = json_pack("{sn}", key);
    return settings_check_request(j->model, misplaced);
}

static fault *alias_files(job *j, json_t *files) {
    const char *key;
    json_t *value;
    json_object_foreach(files, key, value) {
        const char *name = json_string_value(value);
        if (!name || (view_is_choice(j->model, key) && !strchr(name, '.'))) continue;
        AUTO_FREE char *place = check_path("files", key);
        json_t *alias;
        TRY(schedule_blame(inputs_alias(&j->inputs, name, &alias), place));
        json_object_set_new(files, key, alias);
    }
    return NULL;
}

static fault *create_settings(job *j, bool software, job_run *run) {
    json_auto_t *request = json_pack("{ssss}", "name", "", "model", "");
    json_object_update(request, run->change);
    TRY(settings_check_request(j->model, request));
    TRY(alias_files(j, json_object_get(request, "files")));
    return settings_create(j->model, request, software, &run->settings);
}

static fault *change_settings(const job *j, job_run *run) {
    run->settings = json_deep_copy(j->restored);
    fault *f = settings_check_change(j->model, run->settings, run->change);
    if (!f) settings_apply(run->settings, run->change);
    else if (json_object_get(run->change, json_string_at(f, "field")) && fault_code_of(f) == FAULT_unknown_key)
        fault_with(f, "message", json_sprintf("%s is fixed by the checkpoint", json_string_at(f, "field")));
    return f;
}

fault *job_make_run(job *j, size_t index, bool software, job_run *run) {
    run->keys = job_keys(j, index);
    run->change = json_pack("{sb}", "paused", true);
    for (int i = 0; i < SETTING_RULES; i++) {
        json_t *value = json_object_get(run->keys, rules[i].key);
        if (value) json_object_set_new(run->change, rules[i].key, json_deep_copy(value));
    }
    return j->restored ? change_settings(j, run) : create_settings(j, software, run);
}

void job_free_run(job_run *run) {
    json_decref(run->keys);
    json_decref(run->change);
    json_decref(run->settings);
    *run = (job_run){0};
}

static fault *check_run(job *j, size_t index, uint64_t *last_step) {
    AUTO_RUN job_run run = {0};
    json_auto_t *keys = job_keys(j, index);
    TRY(check_keys(j, keys));
    if (!json_object_get(keys, "steps")) return check_fault("steps", "is required");
    uint64_t steps = json_whole_at(keys, "steps");
    if (steps < j->first_step)
        return check_fault("steps", "counts from step 0, and the checkpoint is at step %" PRIu64, j->first_step);
    if (json_whole_at(keys, "average_from") > steps) return check_fault("average_from", "lies after the last step");
    *last_step = MAX(*last_step, steps);
    const char *state = json_string_at(keys, "state");
    if (state) TRY(schedule_blame(inputs_note(&j->inputs, state), "state"));
    else if (json_object_get(keys, "columns") || json_object_get(keys, "up"))
        return check_fault(json_object_get(keys, "up") ? "up" : "columns", "belongs to a \"state\", and there is none");
    TRY(job_make_run(j, index, false, &run));
    if (!j->restored) inputs_note_slots(&j->inputs, j->model, run.settings);
    return NULL;
}

static fault *blame_sweep(const sweep *s, size_t run, fault *f) {
    const char *field = json_string_at(f, "field");
    for (const sweep_key *key = s->keys; field && key < s->keys + s->count; key++) {
        size_t length = strlen(key->name);
        if (strncmp(field, key->name, length) != 0 || !strchr(".[", field[length])) continue;
        AUTO_FREE char *place = memory_format("sweep.%s[%zu]", key->name, sweep_index(key, run));
        return inputs_blame(fault_with(f, "field", json_string(place)), place);
    }
    return f;
}

/* Each swept value is checked once, and not in every combination. */
static fault *check_runs(job *j, uint64_t *last_step) {
    const sweep *s = &j->sweep;
    TRY(blame_sweep(s, 0, check_run(j, 0, last_step)));
    for (const sweep_key *key = s->keys; key < s->keys + s->count; key++)
        for (size_t i = 1; i < json_array_size(key->values); i++)
            TRY(blame_sweep(s, i * key->stride, check_run(j, i * key->stride, last_step)));
    return NULL;
}

static fault *check_swept_key(const job *j, const sweep_key *key, json_t *keys) {
    AUTO_FREE char *path = check_path("sweep", key->name);
    if (strcmp(key->name, "count") == 0 && job_state_sets_count(j, keys))
        return check_fault(path, "would have no effect, because the state file sets the count");
    for (const schedule_entry *e = j->schedule.entries; e < j->schedule.entries + j->schedule.count; e++)
        if (e->step == j->first_step && sweep_is_set_by(key, e->change))
            return check_fault(path, "is overridden before the first step by schedule[%zu]; remove it there", e->place);
    return NULL;
}

bool job_state_sets_count(const job *j, json_t *keys) {
    return json_object_get(keys, "state") && !j->model->population;
}

static fault *read_outputs(job *j) {
    json_t *given = json_object_get(j->document, "outputs"), *output;
    j->outputs = given ? json_copy(given) : json_array();
    TRY(outputs_check(j->model, j->outputs));
    size_t i;
    json_array_foreach(j->outputs, i, output) {
        if (json_string_is(json_object_get(output, "format"), "npz") && strcmp(outputs_name(output), "step") == 0)
            return NULL;
    }
    if (i == OUTPUTS_MAX) return check_fault("outputs", "must leave one of its %d places for the NPZ", OUTPUTS_MAX);
    json_array_append_new(j->outputs, json_pack("{ss}", "format", "npz"));
    return NULL;
}

/* Neither the order of keys nor the way that a number is written changes the hash. */
static json_t *hash_meaning(json_t *meaning) {
    AUTO_FREE char *text = json_text(meaning, false);
    json_auto_t *plain = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    AUTO_FREE char *sorted = memory_checked(json_dumps(plain, JSON_SORT_KEYS | JSON_COMPACT));
    return digest_json(sorted, strlen(sorted));
}

static json_t *identify(const job *j, const job_run *first) {
    json_t *swept = json_array(), *entries = json_array(), *settings = json_copy(first->settings);
    for (const sweep_key *key = j->sweep.keys; key < j->sweep.keys + j->sweep.count; key++)
        json_array_append_new(swept, json_pack("[sIO]", key->name, (json_int_t)key->stride, key->values));
    for (const schedule_entry *e = j->schedule.entries; e < j->schedule.entries + j->schedule.count; e++)
        json_array_append_new(entries, json_pack("[IOs?]", (json_int_t)e->step, e->change, e->file));
    /* Only new source tells a parameter that was set to its default from one that was left alone. */
    if (!json_object_size(j->schedule.sources)) json_object_del(settings, "tuned");
    json_auto_t *meaning =
        json_pack("[oOoooOIIO?o]", digest_json(j->model->file, j->model->file_size), j->inputs.hashes, settings, swept,
                  entries, j->outputs, (json_int_t)json_whole_at(first->keys, "steps"),
                  (json_int_t)json_whole_at(first->keys, "average_from"), json_object_get(first->keys, "state"),
                  schedule_state_change(first->keys));
    return hash_meaning(meaning);
}

static fault *read_course(job *j) {
    AUTO_RUN job_run first = {0};
    schedule_start start = {.model = j->model, .first_step = j->first_step};
    json_auto_t *measures = json_object();
    items_list_names(&j->model->measures, measures);
    TRY(check_runs(j, &start.last_step));
    TRY(job_make_run(j, 0, false, &first));
    start.settings = first.settings;
    TRY(schedule_read(json_object_get(j->document, "schedule"), &start, &j->inputs, measures, &j->schedule));
    for (int k = 0; k < j->sweep.count; k++) TRY(check_swept_key(j, &j->sweep.keys[k], first.keys));
    TRY(read_outputs(j));
    j->measures = json_array();
    const char *name;
    json_t *unused;
    json_object_foreach(measures, name, unused) json_array_append_new(j->measures, json_string(name));
    j->identity = identify(j, &first);
    return NULL;
}

fault *job_read(const char *path, const char *uploads, job *j) {
    TRY(parse(path, &j->document));
    TRY(inputs_start(&j->inputs, path, uploads, json_object_get(j->document, "attachments")));
    TRY(read_model(j));
    TRY(check_keys(j, j->document));
    if (json_string_length(json_object_get(j->document, "name")) > MAX_NAME_BYTES)
        return check_fault("name", "may have at most %d bytes", MAX_NAME_BYTES);
    TRY(sweep_read(json_object_get(j->document, "sweep"), j->model, &j->sweep));
    return read_course(j);
}

void job_free(job *j) {
    json_decref(j->identity);
    json_decref(j->measures);
    json_decref(j->outputs);
    schedule_free(&j->schedule);
    sweep_free(&j->sweep);
    json_decref(j->restored);
    json_decref(j->model_name);
    model_release(&j->model);
    inputs_free(&j->inputs);
    json_decref(j->document);
}

double job_size(const job *j, json_t *keys) {
    json_auto_t *sizes = json_copy(j->restored ? j->restored : j->model->header);
    json_object_update_existing(sizes, keys);
    uint32_t size[2];
    settings_size(sizes, size);
    return fmax(json_number_at(sizes, "count"), (double)size[0] * size[1]);
}

json_t *job_title(const job *j) {
    return json_pack("{sO?sO}", "name", json_object_get(j->document, "name"), "model", j->model_name);
}
