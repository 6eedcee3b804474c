/* Checkpoints the sessions often enough that a replay of them all stays short, and when the daemon stops. */
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/pool.h"
#include "session/inside.h"
#include "session/syncer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A session works at least this many times as long as its last checkpoint held it up. */
#define WORK_PER_PAUSE 60
#define RETRY_SECONDS 10
#define STOP_SECONDS 60
enum { KEPT = 2 };

typedef struct {
    pool_job base;
    session *session; /* Until the worker has answered. */
    journal *journal;
    uint64_t serial;
    double work;
    file_draft draft;
    fault *failure;
} job;

static double replay_seconds = SESSION_REPLAY_SECONDS;

void session_limit_replay(double seconds) { replay_seconds = seconds; }

json_t *keeper_list(const journal *j) {
    json_auto_t *names = file_list(j->folder);
    json_t *checkpoints = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (strncmp(name, KEEPER_PREFIX, strlen(KEEPER_PREFIX)) != 0) continue;
        AUTO_FREE char *path = memory_format("%s/%s", j->folder, name);
        json_array_append_new(checkpoints, json_pack("{sosI}", "path", json_string_nocheck(path), "n",
                                                     (json_int_t)strtoll(name + strlen(KEEPER_PREFIX), NULL, 10)));
    }
    return checkpoints;
}

static fault *store(job *j) {
    TRY(file_sync(j->journal->log_path));
    TRY(file_finish_draft(&j->draft, true));
    json_auto_t *checkpoints = keeper_list(j->journal);
    for (size_t i = 0; i + KEPT < json_array_size(checkpoints); i++)
        file_remove(json_string_at(json_array_get(checkpoints, i), "path"));
    return NULL;
}

static void run(pool_job *base) {
    job *j = (job *)base;
    if (!j->failure) j->failure = store(j);
    file_drop_draft(&j->draft);
}

static void on_stored(pool_job *base) {
    AUTO_FREE job *j = (job *)base;
    session *s;
    for (size_t i = 0; (s = registry_at(i)) && s->journal != j->journal; i++) continue;
    journal_release(&j->journal);
    json_auto_t *f = j->failure;
    if (!s) return;
    s->saving.under_way--;
    if (f) {
        log_line("session %s: no checkpoint was written: %s", s->name, fault_message(f));
        s->saving.retry_at = clock_now() + RETRY_SECONDS;
        return;
    }
    s->saving.saved_work = fmin(j->work, s->saving.work); /* The worker may be a new one. */
    s->saving.has_checkpoint = j->serial >= s->saving.first_serial;
    keeper_consider();
}

static void on_written(void *context, link_reply *reply) {
    job *j = context;
    j->failure = json_incref(reply->error);
    j->work = json_number_at(reply->result, "work");
    j->session->saving.pause = json_number_at(reply->result, "pause");
    free(j->draft.path);
    j->draft.path = memory_format("%s/" KEEPER_PREFIX "%" PRIu64 "-%" PRIu64 ".npz", j->journal->folder, j->serial,
                                  json_whole_at(reply->result, "step"));
    pool_submit(&j->base);
}

void keeper_save(session *s) {
    job *j = memory_new(sizeof *j);
    *j = (job){{.run = run, .done = on_stored, .series = &s->journal->serial},
               s,
               journal_hold(s->journal),
               .serial = s->journal->serial};
    s->saving.under_way++;
    AUTO_FREE char *path = memory_format("%s/checkpoint", s->journal->folder);
    json_auto_t *f = file_start_draft(path, FILE_PRIVATE, &j->draft);
    if (!f)
        f = link_call(s->link, json_pack("{sssbsb}", "op", "checkpoint", "resumable", true, "last", s->saving.last),
                      j->draft.blob, on_written, j);
    if (f) on_written(j, &(link_reply){.error = f});
}

/* After a driver's error, what the device holds can't be trusted. */
static bool is_sound(const session *s) {
    return s->ready && fault_code_of(json_object_get(s->state, "error")) != FAULT_worker_failed;
}

void keeper_consider(void) {
    session *s, *chosen = NULL;
    double total = 0, most = 0;
    for (size_t i = 0; (s = registry_at(i)); i++) {
        double unsaved = s->saving.work - s->saving.saved_work;
        if (!is_sound(s) || s->saving.under_way || s->saving.last) continue;
        total += unsaved;
        if (unsaved <= most || unsaved < WORK_PER_PAUSE * s->saving.pause || clock_now() < s->saving.retry_at) continue;
        most = unsaved;
        chosen = s;
    }
    if (chosen && total > replay_seconds) keeper_save(chosen);
}

fault *session_stopping(void) { return fault_new(FAULT_overloaded, "the daemon is stopping"); }

static bool any_saving(void) {
    session *s;
    for (size_t i = 0; (s = registry_at(i)); i++)
        if (s->saving.under_way) return true;
    return false;
}

void session_stop_all(const bool *hurry) {
    session *s;
    for (size_t i = 0; (s = registry_at(i)); i++) {
        s->saving.last = true;
        bool saved = s->saving.has_checkpoint && s->saving.work == s->saving.saved_work && !session_runs(s) &&
                     !s->journal->pending;
        if (is_sound(s) && !saved) keeper_save(s);
    }
    loop_run_while(any_saving, hurry, STOP_SECONDS);
    while ((s = registry_at(0))) registry_drop(s, session_stopping());
    syncer_hurry();
}
