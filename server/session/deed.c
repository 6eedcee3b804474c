/* A request that changes a session: its files are kept and its record is added before the worker hears of it, and the
 * record is stamped before the user does. */
#include "base/build.h"
#include "base/log.h"
#include "model/settings.h"
#include "session/home.h"
#include "session/inside.h"
#include "session/record.h"
#include "session/script.h"
#include "session/store.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef struct deed deed;
struct deed {
    session *session; /* NULL once it has been cancelled. */
    json_t *record, *result;
    bool has_state;
    model *model;
    journal_entry entry;
    size_t unanswered;
    fault *failure;
    link_callback *done;
    void *context;
    LIST_ENTRY(deed) entry_in_list;
};

/* Those whose files are being kept. */
static LIST_HEAD(, deed) waiting = LIST_HEAD_INITIALIZER(waiting);

json_t *deed_identity(json_t *device) {
    json_t *identity = build_identity(json_string_at(device, "name"), json_string_at(device, "driver"));
    json_object_set(identity, "kind", json_object_get(device, "kind"));
    json_object_set(identity, "uuid", json_object_get(device, "uuid"));
    return identity;
}

void deed_note(session *s, json_t *record) {
    journal_entry entry;
    json_auto_t *f = journal_add(s->journal, record, &entry);
    if (!f) journal_stamp(s->journal, &entry, json_whole_at(s->state, "step"));
    json_decref(record);
}

static void release(deed *d) {
    json_decref(d->record);
    json_decref(d->result);
    json_decref(d->failure);
    model_release(&d->model);
    free(d);
}

static void fail(deed *d, fault *why) {
    session *s = d->session;
    if (json_object_get(d->record, "record")) {
        AUTO_FREE char *folder = record_folder(json_string_at(json_object_get(d->record, "record"), "id"));
        json_decref(home_discard(folder));
        json_replace(&s->recording, NULL);
    }
    if (json_object_get(d->record, "finish")) s->finishing = false;
    bool stillborn = !s->ready && !s->dropped;
    d->done(d->context, &(link_reply){.error = why});
    if (stillborn) json_decref(registry_discard(s));
}

static void take_effect(deed *d) {
    session *s = d->session;
    json_t *change = json_object_get(d->record, "change");
    bool starts = record_starts_run(d->record);
    if (change) mirror_change(s, change, d->result, d->model);
    if (d->has_state) mirror_change(s, NULL, d->result, NULL);
    if (json_object_get(d->record, "finish")) {
        json_replace(&s->recording, NULL);
        s->finishing = false;
    }
    if (starts || json_object_get(change, "reset")) json_replace(&s->warning, NULL);
    if (starts) {
        s->saving.has_checkpoint = false;
        s->saving.first_serial = d->entry.serial;
        log_line("session %s: %s from %s on %s", s->name, json_object_get(d->record, "create") ? "created" : "restored",
                 s->source.name, json_string_at(s->device, "name"));
    }
    s->ready = true;
    s->revision++;
    if (starts || d->model) deed_note(s, json_pack("{so}", "shown", session_json(s)));
    const char *difference = json_string_at(d->result, "difference");
    if (difference)
        recovery_warn(s, json_sprintf("The checkpoint was made elsewhere: %s. " SESSION_INEXACT, difference));
    mirror_mark(s);
    mirror_notify(s, false);
}

static void conclude(deed *d) {
    session *s = d->session;
    /* A recording is over even if its files are not whole. */
    bool finished = json_object_get(d->record, "finish") && (fault_code_of(d->failure) == FAULT_storage || s->lost);
    if (d->failure && !finished) {
        journal_withdraw(s->journal, &d->entry, d->record);
        fail(d, d->failure);
    } else {
        journal_stamp(s->journal, &d->entry, json_whole_at(d->result, "step"));
        take_effect(d);
        json_auto_t *shown = session_json(s);
        static const char *const lists[] = {"renewed", "from_init"};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            json_object_set(shown, lists[i], json_object_get(d->result, lists[i]));
        d->done(d->context, &(link_reply){.error = d->failure, .result = shown});
    }
    release(d);
}

static void on_reply(void *context, link_reply *reply) {
    deed *d = context;
    if (!d->failure) d->failure = json_incref(reply->error);
    if (!d->failure && reply->result) json_replace(&d->result, json_incref(reply->result));
    if (!d->failure && reply->attached) {
        d->failure = mirror_description(d->session, reply);
        json_auto_t *now = deed_identity(d->session->device);
        AUTO_FREE char *difference = build_difference(json_object_get(d->result, "made_by"), now);
        json_object_set_new(d->result, "difference", json_string(difference));
    }
    if (--d->unanswered == 0) conclude(d);
}

static void dispatch(deed *d) {
    session *s = d->session;
    json_auto_t *requests = json_array(),
                *f = s->saving.last ? session_stopping() : journal_add(s->journal, d->record, &d->entry);
    if (f) {
        fail(d, f);
        release(d);
        return;
    }
    record_requests(s->journal, d->record, s->device, true, requests);
    for (size_t i = 0; i < json_array_size(requests) && !d->failure; i++) {
        d->failure = script_send(s->link, json_array_get(requests, i), on_reply, d);
        d->unanswered += !d->failure;
    }
    if (!d->unanswered) conclude(d);
}

static void on_kept(void *context, fault *f, json_t *hashes) {
    deed *d = context;
    if (d->session) LIST_REMOVE(d, entry_in_list);
    if (d->session && f) fail(d, f);
    if (!d->session || f) {
        release(d);
        return;
    }
    size_t next = 0;
    const char *key;
    json_t *value, *files = json_object();
    json_object_set(d->record, "file", json_array_get(hashes, next++));
    json_object_foreach(json_object_get(d->record, "change"), key, value) {
        json_object_set(value, "hash", json_array_get(hashes, 0));
    }
    if (d->has_state) json_object_set(d->record, "state", json_array_get(hashes, next++));
    json_object_foreach(json_object_get(d->record, "slots"), key, value)
        json_object_set(files, key, json_array_get(hashes, next++));
    json_object_set_new(d->record, "files", files);
    dispatch(d);
}

/* Lists the uploaded files that a model names, and gives their number. Only the worker can tell whether a missing one
 * matters. */
static size_t find_files(const deed_desc *desc, const blob **files) {
    json_t *slots = json_object();
    json_object_set_new(desc->record, "slots", slots);
    for (int i = 0; i < MODEL_FILES; i++) {
        const char *name = settings_file(desc->settings, desc->model, i);
        const blob *file = NULL;
        if (name && !json_object_get(slots, name)) json_decref(store_find(name, &file));
        if (!file) continue;
        files[json_object_size(slots)] = file;
        json_object_set_new(slots, name, json_integer(i));
    }
    return json_object_size(slots);
}

void deed_do(const deed_desc *desc) {
    deed *d = memory_new(sizeof *d);
    *d = (deed){.session = desc->session,
                .record = desc->record,
                .has_state = desc->state,
                .done = desc->done,
                .context = desc->context};
    if (record_starts_run(d->record)) json_object_set_new(d->record, "made_by", deed_identity(d->session->device));
    else if (desc->model) d->model = model_retain(desc->model);
    if (!desc->file) {
        dispatch(d);
        return;
    }
    const blob *files[2 + MODEL_FILES] = {desc->file, desc->state};
    size_t count = desc->state ? 2 : 1;
    if (desc->model) count += find_files(desc, files + count);
    LIST_INSERT_HEAD(&waiting, d, entry_in_list);
    journal_keep(d->session->journal, files, count, on_kept, d);
}

void deed_cancel(session *s, fault *why) {
    for (deed *d = LIST_FIRST(&waiting), *next; d; d = next) {
        next = LIST_NEXT(d, entry_in_list);
        if (d->session != s) continue;
        LIST_REMOVE(d, entry_in_list);
        fail(d, why);
        d->session = NULL;
    }
}
