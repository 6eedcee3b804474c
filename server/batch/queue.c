#include "batch/queue.h"

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/pool.h"
#include "batch/child.h"
#include "session/home.h"
#include "session/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

/* A folder without a record is left over from a refusal or a removal. */
#define RECORD "jobs/%s/record.json"

enum { MAX_JOBS = 1000, MAX_CHECKING = 4, ID_BYTES = 24 };

struct queue_job {
    pool_job writing;
    char id[ID_BYTES];
    json_t *record; /* As the API shows it. */
    child *child;
    bool removed; /* Its folder goes once the child has. */
    /* Until it is accepted: */
    link_callback *done;
    void *context;
    blob *file;
    fault *refusal;
    TAILQ_ENTRY(queue_job) entry;
};

static TAILQ_HEAD(, queue_job) jobs = TAILQ_HEAD_INITIALIZER(jobs);
static size_t job_count, checking;
static queue_job *running;
static const char *default_device;
static bool stopping;

static void run_next(void);

static bool has_status(const queue_job *j, const char *status) {
    return json_string_is(json_object_get(j->record, "status"), status);
}

static bool is_listed(const queue_job *j) { return !j->done && !j->removed; }

bool queue_has_ended(const queue_job *j) { return !has_status(j, "queued") && !has_status(j, "running"); }

json_t *queue_json(const queue_job *j) { return json_deep_copy(j->record); }

char *queue_output(const queue_job *j) { return home_path("jobs/%s/out", j->id); }

static queue_job *add_job(const char *id, json_t *record) {
    queue_job *j = memory_new(sizeof *j);
    snprintf(j->id, sizeof j->id, "%s", id);
    j->record = record;
    TAILQ_INSERT_TAIL(&jobs, j, entry);
    job_count++;
    return j;
}

static void discard(queue_job *j) {
    AUTO_FREE char *path = home_path("jobs/%s", j->id);
    json_decref(home_discard(path)); /* The next daemon tries again. */
    TAILQ_REMOVE(&jobs, j, entry);
    job_count--;
    json_decref(j->record);
    json_decref(j->refusal);
    free(j);
}

/* The record on disk changes first. */
static fault *store_status(queue_job *j, const char *status) {
    json_auto_t *change = json_pack("{sssn}", "status", status, "seconds_left"), *record = json_copy(j->record);
    json_object_update(record, change);
    AUTO_FREE char *path = home_path(RECORD, j->id);
    AUTO_FREE char *text = json_text(record, true);
    TRY(file_write(path, FILE_PRIVATE, text, strlen(text)));
    json_object_update(j->record, change);
    log_line("job %s: %s", j->id, status);
    return NULL;
}

/* If that can't be stored, the next daemon finds the job queued, and comes to the same end. */
static void settle(queue_job *j, const char *status) {
    json_auto_t *f = store_status(j, status);
    if (!f) return;
    log_line("job %s: %s", j->id, fault_message(f));
    json_object_update_new(j->record, json_pack("{sssn}", "status", status, "seconds_left"));
}

static void on_message(void *context, json_t *message) {
    queue_job *j = context;
    json_object_update_existing(j->record, message);
    if (queue_has_ended(j)) json_object_set_new(j->record, "seconds_left", json_null());
}

/* What went wrong in a child that has ended, if anything. */
static fault *outcome_of(const queue_job *j, int status) {
    json_t *reported = json_object_get(j->record, "error");
    if (json_is_object(reported)) return json_incref(reported);
    if (WIFSIGNALED(status))
        return fault_new(FAULT_worker_failed, "the job's process ended: %s", strsignal(WTERMSIG(status)));
    return status ? fault_new(FAULT_worker_failed, "the job's process ended with status %d", WEXITSTATUS(status))
                  : NULL;
}

static fault *start_child(queue_job *j, bool check, void (*ended)(void *context, int status)) {
    AUTO_FREE char *path = home_path("jobs/%s/job.json", j->id);
    AUTO_FREE char *out = queue_output(j);
    /* The check links what the job names into its folder, and the run looks no further. */
    AUTO_FREE char *uploads = check ? home_path(".") : home_path("jobs/%s", j->id);
    AUTO_FREE char *watchdog = memory_format("--watchdog=%g", link_watchdog_seconds);
    char *arguments[12] = {path, "--out", out, "--shard", "0/1", "--uploads", uploads, watchdog},
         **more = arguments + 8;
    if (check) *more++ = "--check";
    if (default_device) {
        *more++ = "--device";
        *more = (char *)default_device;
    }
    return child_start(arguments, (child_events){on_message, ended, j}, &j->child);
}

/* Takes over the fault. */
static void conclude(queue_job *j, fault *f) {
    if (f) json_object_set_new(j->record, "error", f);
    settle(j, f ? "failed" : "done");
}

static void on_run_ended(void *context, int status) {
    queue_job *j = context;
    j->child = NULL;
    running = NULL;
    bool put_aside = WIFEXITED(status) ? WEXITSTATUS(status) > CHILD_SIGNALLED : stopping;
    if (j->removed) discard(j);
    else if (queue_has_ended(j)) settle(j, "cancelled");
    else if (put_aside) settle(j, "queued");
    else conclude(j, outcome_of(j, status));
    run_next();
}

static void run_next(void) {
    queue_job *j;
    TAILQ_FOREACH(j, &jobs, entry) {
        if (running || stopping) return;
        if (!is_listed(j) || !has_status(j, "queued")) continue;
        json_object_update_new(j->record, json_pack("{sssn}", "status", "running", "error"));
        fault *f = start_child(j, false, on_run_ended);
        if (f) conclude(j, f);
        else running = j;
    }
}

/* Takes over the refusal, if there is one. */
static void answer(queue_job *j, fault *refusal) {
    json_auto_t *f = refusal, *shown = queue_json(j);
    link_callback *done = j->done;
    j->done = NULL;
    checking--;
    done(j->context, &(link_reply){.error = f, .result = shown});
    if (f) discard(j);
    else run_next();
}

static fault *check_not_stopping(void) { return stopping ? session_stopping() : NULL; }

static fault *admit(queue_job *j, int status) {
    TRY(check_not_stopping());
    TRY(outcome_of(j, status));
    return store_status(j, "queued");
}

static void on_checked(void *context, int status) {
    queue_job *j = context;
    j->child = NULL;
    answer(j, admit(j, status));
}

static fault *write_job_file(queue_job *j) {
    AUTO_FREE char *all = home_path("jobs");
    AUTO_FREE char *own = home_path("jobs/%s", j->id);
    AUTO_FREE char *path = home_path("jobs/%s/job.json", j->id);
    TRY(blob_map(j->file));
    TRY(file_make_folder(own, FILE_PRIVATE));
    TRY(file_write(path, FILE_PRIVATE, j->file->data, j->file->size));
    return file_sync(all);
}

static void write_on_pool(pool_job *base) {
    queue_job *j = (queue_job *)base;
    j->refusal = write_job_file(j);
}

static void on_written(pool_job *base) {
    queue_job *j = (queue_job *)base;
    fault *f = j->refusal ? json_incref(j->refusal) : check_not_stopping();
    if (f || (f = start_child(j, true, on_checked))) answer(j, f);
}

fault *queue_submit(blob *file, link_callback *done, void *context) {
    TRY(check_not_stopping());
    if (job_count >= MAX_JOBS)
        return fault_new(FAULT_too_many, "the daemon holds at most %d jobs; delete one", MAX_JOBS);
    if (checking == MAX_CHECKING)
        return fault_new(FAULT_too_many, "%d jobs are being checked already; try again", MAX_CHECKING);
    char created[32];
    strftime(created, sizeof created, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    AUTO_FREE char *id = memory_format("%" PRIu64, home_next_number("jobs"));
    queue_job *j = add_job(id, json_pack("{sssnsnsssnsisnsnss}", "id", id, "name", "model", "status", "queued", "runs",
                                         "progress", 0, "seconds_left", "error", "created", created));
    j->done = done;
    j->context = context;
    j->file = file;
    j->writing = (pool_job){.run = write_on_pool, .done = on_written};
    checking++;
    pool_submit(&j->writing);
    return NULL;
}

fault *queue_find(const char *id, queue_job **j) {
    TAILQ_FOREACH(*j, &jobs, entry) {
        if (is_listed(*j) && strcmp((*j)->id, id) == 0) return NULL;
    }
    return fault_new(FAULT_no_job, "there is no job \"%.80s\"", id);
}

json_t *queue_list_json(void) {
    json_t *list = json_array();
    queue_job *j;
    TAILQ_FOREACH(j, &jobs, entry) {
        if (is_listed(j)) json_array_append(list, j->record);
    }
    return json_pack("{so}", "jobs", list);
}

fault *queue_cancel(queue_job *j) {
    TRY(store_status(j, "cancelled"));
    if (j->child) child_stop(j->child);
    return NULL;
}

fault *queue_remove(queue_job *j) {
    AUTO_FREE char *part = memory_format("jobs/%s", j->id);
    TRY(home_remove(part, "record.json"));
    log_line("job %s: deleted", j->id);
    j->removed = true;
    if (j->child) child_kill(j->child);
    else discard(j);
    return NULL;
}

static fault *load_job(const char *id) {
    if (id[strspn(id, "0123456789")] || strlen(id) >= ID_BYTES)
        return fault_new(FAULT_bad_name, "it is no job's folder");
    AUTO_FREE char *path = home_path(RECORD, id);
    json_auto_t *record = json_load_file(path, 0, NULL);
    if (!file_exists(path)) discard(add_job(id, NULL));
    else if (json_string_is(json_object_get(record, "id"), id)) add_job(id, json_incref(record));
    else return fault_new(FAULT_bad_json, "its record.json is damaged");
    return NULL;
}

void queue_start(const char *device) {
    default_device = device;
    home_load_each("jobs", load_job);
    run_next();
}

void queue_stop(void) {
    stopping = true;
    queue_job *j;
    TAILQ_FOREACH(j, &jobs, entry) {
        if (j->child && j->done) child_kill(j->child);
        else if (j->child && !queue_has_ended(j)) child_stop(j->child);
    }
}

void queue_wait(const bool *hurry) {
    while (running || checking) {
        if (running && *hurry) child_kill(running->child);
        loop_dispatch(true);
    }
}
