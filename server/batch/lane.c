#include "batch/lane.h"

#include "base/clock.h"
#include "batch/progress.h"
#include "formats/picture.h"
#include "model/settings.h"
#include "session/devices.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define CHECKPOINT_SECONDS 15.0
/* Of the time, the most that checkpoints take. */
#define CHECKPOINT_SHARE 0.015

enum { THUMBNAIL_WIDTH = 320, THUMBNAIL_HEIGHT = 180, THUMBNAIL_QUALITY = 75 };

static void advance(lane *l);

static uint64_t last_step(const lane *l) { return json_whole_at(l->run.start.keys, "steps"); }

static char *run_path(const lane *l, const char *name) { return folder_run_path(l->run.folder, l->run.index, name); }

static void on_state(void *context, json_t *state) {
    lane *l = context;
    json_decref(l->state);
    l->state = json_incref(state);
    if (l->run.stepping) l->run.clock = l->run.call_clock + json_whole_at(state, "step") - l->run.call_step;
}

static void drop_worker(lane *l) {
    l->sequel = NULL;
    l->prepared = 0;
    link_close(&l->link, fault_new(FAULT_interrupted, "the run was stopped"));
}

/* Takes over the fault. The first one counts. */
static void note_fault(lane *l, fault *f) {
    if (l->run.fault) json_decref(f);
    else l->run.fault = f;
}

/* Ends the run where it stands. */
static void abandon(lane *l, fault *why) {
    note_fault(l, why);
    l->phase = LANE_ENDED;
    l->run.resumable = true;
    drop_worker(l);
}

static void on_reply(void *context, link_reply *reply) {
    lane *l = context;
    lane_sequel *sequel = l->sequel;
    l->sequel = NULL;
    if (sequel) sequel(l, reply);
}

/* Takes over the request. */
static fault *ask(lane *l, json_t *request, const blob *file, lane_sequel *sequel) {
    json_auto_t *owned = request;
    if (!l->link) {
        l->shared = l->shares;
        link_events events = {on_state, .context = l, .folder = l->out, .party = l->shares ? l->device : NULL};
        TRY(link_open(events, &l->link));
    }
    TRY(link_call(l->link, json_incref(owned), file, on_reply, l));
    l->sequel = sequel;
    return NULL;
}

static void insist(lane *l, fault *f) {
    if (f) abandon(l, f);
}

/* Whether a fault lies with the machine, so that another try may get further. */
static bool is_mishap(const fault *f) { return f && fault_status(f) >= 500; }

/* A run's end: the last frames, a checkpoint and a thumbnail. */

static void on_thumbnail(lane *l, link_reply *reply) {
    AUTO_BLOB blob *picture = NULL;
    AUTO_FREE char *path = run_path(l, FOLDER_THUMBNAIL);
    l->phase = LANE_ENDED;
    if (is_mishap(reply->error)) drop_worker(l);
    if (reply->error || !reply->attached) return;
    fault *f = blob_share(reply->attached, &picture);
    if (!f) f = blob_map(picture);
    note_fault(l, f ? f : folder_write(path, picture->data, picture->size));
}

static fault *ask_for_thumbnail(lane *l) {
    json_t *request = json_pack("{sssssisi}", "op", "picture", "format", "jpeg", "quality", THUMBNAIL_QUALITY, "height",
                                THUMBNAIL_HEIGHT);
    if (!l->run.model->picture) json_object_set_new(request, "width", json_integer(THUMBNAIL_WIDTH));
    return ask(l, request, NULL, on_thumbnail);
}

static void on_last_checkpoint(lane *l, link_reply *reply) {
    fault *f = reply->error ? json_incref(reply->error) : file_finish_draft(&l->run.last_checkpoint, false);
    insist(l, f ? f : ask_for_thumbnail(l));
}

static fault *ask_for_last_checkpoint(lane *l) {
    AUTO_FREE char *path = run_path(l, FOLDER_CHECKPOINT);
    TRY(file_start_draft(path, FILE_SHARED, &l->run.last_checkpoint));
    return ask(l, json_pack("{sssnsb}", "op", "checkpoint", "note", "resumable", false), l->run.last_checkpoint.blob,
               on_last_checkpoint);
}

static void on_finished(lane *l, link_reply *reply) {
    l->run.measures = json_incref(json_object_get(reply->result, "measures"));
    insist(l, reply->error ? json_incref(reply->error) : ask_for_last_checkpoint(l));
}

/* It waits for a checkpoint that is being written. */
static void finish(lane *l) {
    l->phase = LANE_FINISHING;
    if (!l->saving.draft.blob)
        insist(l, ask(l, json_pack("{sssb}", "op", "finish", "sync", l->run.saved), NULL, on_finished));
}

/* Checkpoints to resume from. They are asked for beside the run's own requests. */

static void plan_checkpoint(lane *l, double cost) {
    l->saving.due = clock_now() + (isnan(l->checkpoint_seconds) ? fmax(CHECKPOINT_SECONDS, cost / CHECKPOINT_SHARE)
                                                                : l->checkpoint_seconds);
}

static void on_saved(void *context, link_reply *reply) {
    lane *l = context;
    double start = clock_now();
    json_auto_t *f = reply->error ? json_incref(reply->error) : file_finish_draft(&l->saving.draft, true);
    file_drop_draft(&l->saving.draft);
    if (l->phase == LANE_ENDED) return;
    plan_checkpoint(l, json_number_at(reply->result, "pause") + clock_now() - start);
    if (f) progress_say("run %zu: no checkpoint was written: %s", l->run.index, fault_message(f));
    if (l->phase == LANE_FINISHING) finish(l);
    else if (l->stopping) abandon(l, NULL);
}

static fault *save(lane *l) {
    AUTO_FREE char *path = run_path(l, FOLDER_RESUME);
    TRY(file_start_draft(path, FILE_SHARED, &l->saving.draft));
    l->run.saved = true;
    /* An entry counts once its change has been sent, which is the last thing in the queue. */
    size_t entries = l->run.next_entry - (json_array_size(l->run.queue) > 0);
    return link_call(
        l->link,
        json_pack("{sss{sI}sb}", "op", "checkpoint", "note", "entries", (json_int_t)entries, "resumable", true),
        l->saving.draft.blob, on_saved, l);
}

/* Until it has stepped, the run has nothing worth keeping, and may not be recording yet. */
static bool has_progress(const lane *l) {
    return l->phase == LANE_RUNNING && (l->run.stepping || l->run.clock > l->run.resumed_clock);
}

void lane_tend(lane *l) {
    if (!has_progress(l) || l->saving.draft.blob || clock_now() < l->saving.due) return;
    json_auto_t *f = save(l);
    if (f) on_saved(l, &(link_reply){.error = f});
}

void lane_stop(lane *l) {
    l->stopping = true;
    l->saving.due = 0;
    if (has_progress(l)) lane_tend(l);
    else if (l->phase == LANE_RESUMING || l->phase == LANE_RUNNING) abandon(l, NULL);
}

/* The run's own requests. */

/* Takes over the request. `file` is one of the job's inputs, and `place` is what a refusal is blamed on. */
static void enqueue(lane *l, json_t *request, const char *file, const char *place) {
    json_array_append_new(l->run.queue, json_pack("{soss*ss*}", "request", request, "file", file, "place", place));
}

static void enqueue_change(lane *l, json_t *change, const char *file, const char *place) {
    enqueue(l, json_pack("{sssO}", "op", "change", "change", change), file, place);
}

static void enqueue_offers(lane *l) {
    for (int slot = 0; slot < MODEL_FILES; slot++) {
        const char *name = settings_file(l->run.settings, l->run.model, slot);
        if (name && inputs_has(&l->job->inputs, name))
            enqueue(l, json_pack("{sssiss}", "op", "file", "slot", slot, "name", name), name, NULL);
    }
}

static json_t *device_request(const lane *l, const char *op) {
    return json_pack("{sssO}", "op", op, "egl_index", json_object_get(l->device, "egl_index"));
}

/* What a session from the run's checkpoint calls its model. NULL if the file's name won't do. */
static json_t *plain_model_name(const job *j) {
    const char *file = basename(json_string_value(j->model_name)), *dot = strrchr(file, '.');
    AUTO_FREE char *name = memory_format("%.*s", (int)(dot && strcmp(dot, ".glsl") == 0 ? dot - file : INT_MAX), file);
    json_auto_t *misfit = check_name(name, "model");
    return misfit ? NULL : json_string(name);
}

static void enqueue_setup(lane *l) {
    const job_run *start = &l->run.start;
    const char *checkpoint = json_string_at(start->keys, "checkpoint"), *state = json_string_at(start->keys, "state");
    if (checkpoint) {
        enqueue(l, device_request(l, "restore"), checkpoint, "checkpoint");
        enqueue_change(l, start->change, NULL, NULL);
    } else {
        enqueue_offers(l);
        json_t *request = device_request(l, "create");
        json_object_update_new(request,
                               json_pack("{sOso*}", "settings", start->settings, "model", plain_model_name(l->job)));
        enqueue(l, request, NULL, json_string_value(l->job->model_name));
    }
    json_auto_t *change = schedule_state_change(start->keys);
    if (state) enqueue_change(l, change, state, state);
}

static fault *follow_source(lane *l, const char *name) {
    AUTO_MODEL model *m = NULL;
    TRY(inputs_source(&l->job->inputs, name, &m));
    json_auto_t *before = l->run.settings;
    /* Only the files matter here. The worker refuses what doesn't fit. */
    json_decref(settings_adapt(l->run.model, before, m, &l->run.settings, NULL));
    model_release(&l->run.model);
    l->run.model = model_retain(m);
    enqueue_offers(l);
    return NULL;
}

static fault *enqueue_entry(lane *l, const schedule_entry *entry) {
    AUTO_FREE char *place = memory_format("schedule[%zu]", entry->place);
    if (json_object_get(entry->change, "source")) TRY(follow_source(l, entry->file));
    enqueue_change(l, entry->change, entry->file, place);
    l->run.next_entry++;
    return NULL;
}

/* The run's next entry, or NULL. With swept "steps", some may lie beyond its end. */
static const schedule_entry *next_entry(const lane *l) {
    const schedule *s = &l->job->schedule;
    const schedule_entry *entry = s->entries + l->run.next_entry;
    return l->run.next_entry < s->count && entry->step <= last_step(l) ? entry : NULL;
}

/* Takes over the fault. */
static void fail(lane *l, fault *why) {
    if (l->run.recording && !is_mishap(why)) {
        note_fault(l, why);
        finish(l);
    } else {
        abandon(l, why);
    }
}

static void on_answer(lane *l, link_reply *reply) {
    const char *place = json_string_at(l->run.sent, "place");
    if (!reply->error) advance(l);
    else
        fail(l, place && !is_mishap(reply->error) ? inputs_blame(json_copy(reply->error), place)
                                                  : json_incref(reply->error));
}

static void on_stepped(lane *l, link_reply *reply) {
    const schedule_entry *entry = next_entry(l);
    l->run.stepping = false;
    /* As in a live session, a reset or an upload at that very step may set it right. */
    bool curable = fault_code_of(reply->error) == FAULT_not_finite && entry && entry->step == l->run.clock;
    if (reply->error && !curable) fail(l, json_incref(reply->error));
    else advance(l);
}

static fault *send_queued(lane *l) {
    json_decref(l->run.sent);
    json_t *item = l->run.sent = json_incref(json_array_get(l->run.queue, 0));
    json_t *request = json_object_get(item, "request");
    json_array_remove(l->run.queue, 0);
    l->run.recording |= json_string_is(json_object_get(request, "op"), "record");
    AUTO_BLOB blob *file = NULL;
    if (json_object_get(item, "file")) TRY(inputs_open(&l->job->inputs, json_string_at(item, "file"), &file));
    else if (json_string_is(json_object_get(request, "op"), "create"))
        TRY(blob_from(l->job->model->file, l->job->model->file_size, &file));
    return ask(l, json_incref(request), file, on_answer);
}

static fault *step_to(lane *l, uint64_t clock) {
    l->run.stepping = true;
    l->run.call_clock = l->run.clock;
    l->run.call_step = json_whole_at(l->state, "step");
    return ask(l, json_pack("{sssI}", "op", "step", "steps", (json_int_t)(clock - l->run.clock)), NULL, on_stepped);
}

static void advance(lane *l) {
    const schedule_entry *entry = next_entry(l);
    uint64_t goal = entry ? entry->step : last_step(l);
    if (json_array_size(l->run.queue)) {
        insist(l, send_queued(l));
    } else if (!l->run.folder) {
        l->prepared = l->run.index + 1;
        l->phase = LANE_ENDED;
    } else if (l->run.clock < goal) {
        insist(l, step_to(l, goal));
    } else if (entry) {
        fault *f = enqueue_entry(l, entry);
        insist(l, f ? f : send_queued(l));
    } else {
        if (json_string_is(json_object_get(l->state, "status"), "failed"))
            note_fault(l, json_incref(json_object_get(l->state, "error")));
        finish(l);
    }
}

/* A run's start. */

static fault *begin(lane *l) {
    AUTO_FREE char *path = run_path(l, "");
    TRY(folder_reopen_run(l->run.folder, l->run.index, true));
    if (l->prepared != l->run.index + 1) enqueue_setup(l);
    l->prepared = 0;
    json_t *request = json_pack("{sssssOsOsI}", "op", "record", "folder", path, "outputs", l->job->outputs, "measures",
                                l->job->measures, "clock", (json_int_t)l->run.clock);
    if (!request) return fault_new(FAULT_bad_value, "the path %s is not UTF-8", path);
    enqueue(l, request, NULL, NULL);
    l->phase = LANE_RUNNING;
    return send_queued(l);
}

static fault *take_restored(lane *l, link_reply *reply) {
    AUTO_MODEL model *m = NULL;
    if (reply->error) return json_incref(reply->error);
    if (!json_is_true(json_object_get(reply->result, "exact")))
        return fault_new(FAULT_bad_checkpoint, "it was made by another build, device or driver");
    TRY(model_parse_blob(reply->attached, &m));
    model_release(&l->run.model);
    l->run.model = model_retain(m);
    json_decref(l->run.settings);
    l->run.settings = json_incref(json_object_get(reply->result, "settings"));
    l->run.clock = l->run.resumed_clock = json_whole_at(reply->result, "clock");
    l->run.next_entry = json_whole_at(json_object_get(reply->result, "note"), "entries");
    return NULL;
}

static void on_resumed(lane *l, link_reply *reply) {
    json_auto_t *f = take_restored(l, reply);
    if (!f) {
        progress_say("run %zu: goes on from step %llu", l->run.index, (unsigned long long)l->run.clock);
        l->phase = LANE_RUNNING;
        l->run.recording = l->run.saved = true;
        advance(l);
    } else if (is_mishap(f) || fault_code_of(f) == FAULT_does_not_fit) {
        abandon(l, json_incref(f));
    } else {
        progress_say("run %zu: starts again, because its checkpoint is of no use: %s", l->run.index, fault_message(f));
        drop_worker(l);
        insist(l, begin(l));
    }
}

static fault *resume_or_begin(lane *l) {
    AUTO_FREE char *path = run_path(l, FOLDER_RESUME);
    AUTO_FREE char *run_folder = run_path(l, "");
    AUTO_BLOB blob *file = NULL;
    if (!file_exists(path)) return begin(l);
    TRY(blob_open(path, &file));
    TRY(folder_reopen_run(l->run.folder, l->run.index, false));
    json_t *request = device_request(l, "restore");
    json_object_set_new(request, "folder", json_string(run_folder));
    l->prepared = 0;
    l->phase = LANE_RESUMING;
    return ask(l, request, file, on_resumed);
}

static fault *open_run(lane *l, const folder *f, size_t run) {
    job *j = l->job;
    l->run = (lane_run){.index = run, .folder = f, .model = model_retain(j->model), .queue = json_array()};
    l->run.clock = l->run.resumed_clock = j->first_step;
    plan_checkpoint(l, 0);
    TRY(job_make_run(j, run, devices_is_software(l->device), &l->run.start));
    l->run.settings = json_incref(l->run.start.settings);
    return NULL;
}

void lane_start(lane *l, const folder *f, size_t run) {
    fault *refusal = open_run(l, f, run);
    insist(l, refusal ? refusal : resume_or_begin(l));
}

static fault *start_trial(lane *l, size_t run) {
    TRY(open_run(l, NULL, run));
    const char *name;
    json_t *unused;
    json_object_foreach(l->job->schedule.sources, name, unused) enqueue(l, device_request(l, "check"), name, name);
    enqueue_setup(l);
    l->phase = LANE_RUNNING;
    return send_queued(l);
}

void lane_try(lane *l, size_t run) { insist(l, start_trial(l, run)); }

double lane_share(const lane *l, uint64_t clock) {
    uint64_t first = l->job->first_step;
    return (double)(clock - first) / ((double)(last_step(l) - first) + 1);
}

void lane_clear(lane *l) {
    job_free_run(&l->run.start);
    model_release(&l->run.model);
    file_drop_draft(&l->run.last_checkpoint);
    json_t *const owned[] = {l->run.settings, l->run.queue, l->run.sent, l->run.measures, l->run.fault};
    for (size_t i = 0; i < COUNT_OF(owned); i++) json_decref(owned[i]);
    l->run = (lane_run){0};
    l->phase = LANE_IDLE;
}

void lane_close(lane *l) {
    abandon(l, NULL);
    lane_clear(l);
    json_decref(l->state);
}
