/* Brings sessions back, at the daemon's start or on request: each from its last checkpoint, and then by its log. */
#include "base/build.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/log.h"
#include "base/loop.h"
#include "session/devices.h"
#include "session/home.h"
#include "session/inside.h"
#include "session/record.h"
#include "session/script.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* After this long the daemon starts to serve, and sessions that are still replaying say so. */
#define PATIENCE_SECONDS 45

struct recovery {
    json_t *records, *position;
    json_t *checkpoints;  /* Those left to try; the one in use is the last. */
    size_t first;         /* The record that starts the run. */
    uint64_t last_change; /* The number of the last record that may have moved the step. */
    json_t *made_by;
    json_t *recording;   /* The record of the one under way, or NULL. */
    json_t *trouble;     /* What makes this replay inexact. */
    uint64_t last_whole; /* The number of the record before a damaged one that ends the replay, or 0. */
    script *script;
    link_callback *done; /* Of a restart. */
    void *context;
};

static void attempt(session *s);

void recovery_end(session *s, fault *f) {
    recovery *r = s->recovery;
    if (!r) return;
    script_stop(&r->script);
    json_t *owned[] = {r->records, r->position, r->checkpoints, r->trouble};
    for (size_t i = 0; i < COUNT_OF(owned); i++) json_decref(owned[i]);
    s->recovery = NULL;
    json_auto_t *shown = f ? NULL : session_json(s);
    if (r->done) r->done(r->context, &(link_reply){.error = f, .result = shown});
    free(r);
}

void recovery_warn(session *s, json_t *text) {
    log_line("session %s: %s", s->name, json_string_value(text));
    json_replace(&s->warning, text);
    deed_note(s, json_pack("{sOso}", "warning", text, "made_by", deed_identity(s->device)));
}

static void give_up(session *s, const char *cause) {
    fault *f =
        fault_new(FAULT_worker_failed,
                  "the session could not be brought back: %s. Its files are unchanged in %s, and POST .../restart or "
                  "the next start of the daemon tries again",
                  cause, s->journal->folder);
    log_line("session %s: %s", s->name, fault_message(f));
    json_object_update_new(s->stand_in, json_pack("{sssosb}", "status", "failed", "error", f, "recovering", false));
    recovery_end(s, f);
    link_close(&s->link, NULL);
}

static void note_trouble(recovery *r, json_t *text) {
    if (r->trouble) json_decref(text);
    else r->trouble = text;
}

static json_t *checkpoint_in_use(const recovery *r) {
    return json_array_get(r->checkpoints, json_array_size(r->checkpoints) - 1);
}

/* The path of the checkpoint in use under a name that nothing removes. */
static char *set_aside_path(const session *s, const char *prefix) {
    const char *path = json_string_at(checkpoint_in_use(s->recovery), "path");
    return memory_format("%s/%s-%s", s->journal->folder, prefix, strrchr(path, '/') + 1);
}

static void keep_original(const session *s) {
    if (!checkpoint_in_use(s->recovery)) return;
    AUTO_FREE char *kept = set_aside_path(s, "original");
    const char *path = json_string_at(checkpoint_in_use(s->recovery), "path");
    if (link(path, kept) != 0 && !file_exists(kept)) rename(path, kept);
}

static void succeed(session *s) {
    recovery *r = s->recovery;
    bool troubled = r->trouble;
    s->ready = true;
    s->saving.has_checkpoint = checkpoint_in_use(r) && !troubled;
    if (r->recording) s->recording = json_incref(json_object_get(r->recording, "record"));
    json_replace(&s->stand_in, NULL);
    log_line("session %s: back at step %" PRIu64, s->name, json_whole_at(s->state, "step"));
    if (troubled) {
        keep_original(s);
        if (r->last_whole) deed_note(s, json_pack("{sI}", "continues", (json_int_t)r->last_whole));
        recovery_warn(s, json_incref(r->trouble));
        keeper_save(s);
    }
    mirror_mark(s);
    recovery_end(s, NULL);
}

/* A step may end with the error that ended it the first time. */
static bool is_harmless(const session *s, json_t *request, const fault *f) {
    return json_object_get(request, "until") && !s->lost &&
           json_whole_at(s->state, "step") >= json_whole_at(request, "until");
}

static bool on_refusal(session *s, json_t *request, fault *f) {
    recovery *r = s->recovery;
    if (json_object_get(request, "own") && fault_code_of(f) == FAULT_bad_checkpoint) {
        AUTO_FREE char *damaged = set_aside_path(s, "damaged");
        log_line("session %s: %s; it is now %s, and the replay starts earlier", s->name, fault_message(f), damaged);
        rename(json_string_at(request, "path"), damaged);
        json_array_remove(r->checkpoints, json_array_size(r->checkpoints) - 1);
        attempt(s);
        return false;
    }
    /* Where the replay is exact, a refusal comes from the machine, such as a GPU that is full. */
    if (r->trouble && s->state && !s->lost && fault_code_of(f) != FAULT_does_not_fit) {
        log_line("session %s: the replay skips a request: %s", s->name, fault_message(f));
        return true;
    }
    give_up(s, fault_message(f));
    return false;
}

static bool on_answer(void *context, json_t *request, link_reply *reply) {
    session *s = context;
    json_t *op = json_object_get(request, "op");
    if (json_string_is(op, "describe")) {
        json_auto_t *f = reply->error ? json_incref(reply->error) : mirror_description(s, reply);
        if (f) give_up(s, fault_message(f));
        else succeed(s);
        return false;
    }
    return !reply->error || is_harmless(s, request, reply->error) || on_refusal(s, request, reply->error);
}

static bool file_is_whole(const journal *j, json_t *hash) {
    if (!hash) return true;
    AUTO_FREE char *path = journal_file_path(j, json_string_value(hash));
    AUTO_BLOB blob *file = NULL;
    json_auto_t *f = blob_open(path, &file);
    if (!f) f = blob_map(file);
    if (f) return false;
    json_auto_t *found = digest_json(file->data, file->size);
    return json_equal(found, hash);
}

static bool record_is_whole(const journal *j, json_t *record) {
    const char *name;
    json_t *hash;
    json_object_foreach(json_object_get(record, "files"), name, hash) {
        if (!file_is_whole(j, hash)) return false;
    }
    return !json_object_get(record, "damaged") && file_is_whole(j, json_object_get(record, "file")) &&
           file_is_whole(j, json_object_get(record, "state"));
}

static void add_steps(json_t *requests, json_t *stamped) {
    json_array_append_new(requests, json_pack("{sssO}", "op", "step", "until", json_object_get(stamped, "step")));
}

/* Adds the records after number `covered`, up to the first that is damaged, and then the steps after them. */
static void add_records(session *s, uint64_t covered, json_t *requests) {
    recovery *r = s->recovery;
    size_t start = json_array_size(r->records);
    while (start > r->first) {
        json_t *before = json_array_get(r->records, start - 1), *n = json_object_get(before, "n");
        if (n ? json_whole_at(before, "n") <= covered
              : json_whole_at(json_array_get(r->records, start), "n") == covered + 1)
            break;
        start--;
    }
    r->last_whole = 0;
    for (size_t i = start; i < json_array_size(r->records); i++) {
        json_t *record = json_array_get(r->records, i);
        if (!record_is_whole(s->journal, record)) {
            r->last_whole = MAX(covered, json_whole_at(json_array_get(r->records, i - 1), "n"));
            note_trouble(r, json_string("The session's log, or a file that it names, is damaged. The session stands "
                                        "before the first change that was lost."));
            return;
        }
        if (!json_object_get(record, "change") && record != r->recording && !record_starts_run(record)) continue;
        if (!record_starts_run(record)) add_steps(requests, record);
        record_requests(s->journal, record, s->device, false, requests);
    }
    if (r->position && json_whole_at(r->position, "after") >= r->last_change) add_steps(requests, r->position);
}

static char *recording_folder(const recovery *r) {
    return record_folder(json_string_at(json_object_get(r->recording, "record"), "id"));
}

static void attempt(session *s) {
    recovery *r = s->recovery;
    json_t *checkpoint = checkpoint_in_use(r), *requests = json_array();
    uint64_t covered = json_whole_at(checkpoint, "n");
    if (checkpoint) {
        AUTO_FREE char *folder =
            r->recording && json_whole_at(r->recording, "n") <= covered ? recording_folder(r) : NULL;
        json_array_append_new(requests, json_pack("{sssOsOsbso*}", "op", "restore", "egl_index",
                                                  json_object_get(s->device, "egl_index"), "path",
                                                  json_object_get(checkpoint, "path"), "own", true, "folder",
                                                  json_string_nocheck(folder)));
    }
    add_records(s, covered, requests);
    if (!json_array_size(requests) || (!checkpoint && !record_starts_run(json_array_get(r->records, r->first)))) {
        json_decref(requests);
        give_up(s, "it has no whole checkpoint, and the start of its log is damaged");
        return;
    }
    if (!r->trouble && json_is_false(json_object_get(r->position, "paused")))
        json_array_append_new(requests, json_pack("{ss}", "op", "run"));
    json_array_append_new(requests, json_pack("{ss}", "op", "describe"));
    script_start(s->link, requests, on_answer, s, &r->script);
}

/* After damage the run went on from the record that a later one "continues". Those between never took effect again. */
static void drop_abandoned(recovery *r) {
    json_t *kept = json_array(), *record;
    size_t i;
    json_array_foreach(r->records, i, record) {
        uint64_t continued = json_whole_at(record, "continues");
        for (size_t count = json_array_size(kept); continued && count; count--) {
            uint64_t n = json_whole_at(json_array_get(kept, count - 1), "n");
            if (n && n <= continued) break;
            json_array_remove(kept, count - 1);
        }
        json_array_append(kept, record);
    }
    json_replace(&r->records, kept);
}

/* Finds what the last records say of the run. */
static void survey(session *s) {
    recovery *r = s->recovery;
    size_t i;
    json_t *record;
    json_array_foreach(r->records, i, record) {
        json_t *change = json_object_get(record, "change"), *shown = json_object_get(record, "shown");
        if (record_starts_run(record)) r->first = i;
        if (record_starts_run(record) || change) r->last_change = json_whole_at(record, "n");
        if (record_starts_run(record) || json_object_get(change, "reset")) json_replace(&s->warning, NULL);
        if (json_object_get(record, "warning"))
            json_replace(&s->warning, json_incref(json_object_get(record, "warning")));
        if (json_object_get(record, "made_by")) r->made_by = json_object_get(record, "made_by");
        if (json_object_get(record, "record")) r->recording = record;
        if (json_object_get(record, "finish")) r->recording = NULL;
        if (shown) json_object_update(s->stand_in, shown);
    }
    json_object_update_new(s->stand_in,
                           json_pack("{sssbsnsisIsb}", "status", "paused", "paused", true, "error", "steps_per_second",
                                     0, "step", (json_int_t)json_whole_at(r->position, "step"), "recovering", true));
    s->saving.first_serial = json_whole_at(json_array_get(r->records, r->first), "n");
    json_auto_t *checkpoints = keeper_list(s->journal);
    r->checkpoints = json_array();
    json_array_foreach(checkpoints, i, record) {
        s->journal->serial = MAX(s->journal->serial, json_whole_at(record, "n"));
        if (json_whole_at(record, "n") >= s->saving.first_serial) json_array_append(r->checkpoints, record);
    }
    AUTO_FREE char *folder = r->recording ? recording_folder(r) : NULL;
    if (folder && !file_exists(folder)) r->recording = NULL;
}

static fault *begin(session *s) {
    recovery *r = s->recovery;
    drop_abandoned(r);
    survey(s);
    TRY(devices_find_again(r->made_by, &s->device));
    json_auto_t *now = deed_identity(s->device);
    AUTO_FREE char *difference = r->made_by ? build_difference(r->made_by, now) : NULL;
    if (difference) r->trouble = json_sprintf("The session was saved elsewhere: %s. " SESSION_INEXACT, difference);
    TRY(mirror_connect(s));
    attempt(s);
    return NULL;
}

/* Takes over the stand-in. */
static void start(session *s, json_t *stand_in, recovery from) {
    json_replace(&s->stand_in, stand_in);
    *(s->recovery = memory_new(sizeof from)) = from;
    json_auto_t *unstarted = begin(s);
    if (unstarted) give_up(s, fault_message(unstarted));
}

/* Leaves no more than a session has at the daemon's start. */
static void unmirror(session *s) {
    registry_disconnect(s, mirror_interruption(s, "the session was restarted"));
    s->ready = s->lost = s->resumes = false;
    s->saving.work = s->saving.saved_work = 0;
    json_replace(&s->state, NULL);
    json_replace(&s->recording, NULL);
}

fault *session_restart(const char *name, link_callback *done, void *context) {
    session *s;
    json_auto_t *records = NULL, *position = NULL;
    TRY(session_peek(name, &s));
    if (s->recovery) return fault_new(FAULT_busy, "the session is being brought back already");
    if (s->finishing) return fault_new(FAULT_busy, "the session's recording is being completed; wait for that");
    if (!s->journal->pending) mirror_mark(s);
    TRY(journal_read(s->journal, &records, &position));
    json_object_set_new(position, "paused", json_true());
    json_t *stand_in = session_json(s);
    unmirror(s);
    log_line("session %s: restarts", s->name);
    start(s, stand_in, (recovery){json_incref(records), json_incref(position), .done = done, .context = context});
    return NULL;
}

static fault *recover(const char *entry) {
    const char *name = strchr(entry, '-');
    AUTO_FREE char *folder = home_path("sessions/%s", entry);
    json_auto_t *records = NULL, *position = NULL;
    journal *j = NULL;
    fault *f = journal_open(folder, &j, &records, &position);
    if (!f && j) f = registry_check_room(name ? name + 1 : "");
    if (f || !j) {
        journal_release(&j);
        return f;
    }
    session *s = registry_insert(name + 1, j);
    start(s, json_pack("{ss}", "name", s->name),
          (recovery){.records = json_incref(records), .position = json_incref(position)});
    return NULL;
}

static bool any_recovering(void) {
    session *s;
    for (size_t i = 0; (s = registry_at(i)); i++)
        if (s->recovery) return true;
    return false;
}

void session_recover_all(const bool *hurry) {
    home_load_each("sessions", recover);
    loop_run_while(any_recovering, hurry, PATIENCE_SECONDS);
}
