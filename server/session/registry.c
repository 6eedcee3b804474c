/* The list of sessions. */
#include "base/log.h"
#include "model/settings.h"
#include "session/compiler.h"
#include "session/home.h"
#include "session/inside.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static session *sessions[SESSION_MAX];
static size_t session_count;

session *registry_at(size_t index) { return index < session_count ? sessions[index] : NULL; }

session *registry_lookup(const char *name) {
    for (size_t i = 0; i < session_count; i++)
        if (strcmp(sessions[i]->name, name) == 0) return sessions[i];
    return NULL;
}

static bool is_listed(const session *s) { return s->ready || s->stand_in; }

static fault *missing(const char *name) {
    json_auto_t *known = json_object();
    for (size_t i = 0; i < session_count; i++)
        if (is_listed(sessions[i])) json_object_set_new(known, sessions[i]->name, json_null());
    return fault_suggest(fault_new(FAULT_no_session, "there is no session \"%.80s\"", name), name, known);
}

fault *session_peek(const char *name, session **s) {
    return (*s = registry_lookup(name)) && is_listed(*s) ? NULL : missing(name);
}

fault *session_find(const char *name, session **s) {
    if (!(*s = registry_lookup(name)) || !is_listed(*s)) return missing(name);
    if ((*s)->ready) return NULL;
    if ((*s)->recovery) return fault_new(FAULT_overloaded, "the session is being brought back; try again");
    return json_incref(json_object_get((*s)->stand_in, "error"));
}

json_t *session_json(const session *s) {
    if (!s->ready) return json_copy(s->stand_in);
    json_t *shown = json_pack("{sssssO}", "name", s->name, "model", s->source.name, "source_hash", s->source_hash),
           *device = s->device;
    json_object_update(shown, s->state);
    settings_show(s->settings, shown);
    json_object_update_new(shown,
                           json_pack("{sbs{sOsOsO}sO?sO?sb}", "paused", !session_runs(s), "device", "index",
                                     json_object_get(device, "index"), "name", json_object_get(device, "name"), "kind",
                                     json_object_get(device, "kind"), "recording", json_object_get(s->recording, "id"),
                                     "warning", s->warning, "recovering", false));
    return shown;
}

bool session_runs(const session *s) { return json_string_is(json_object_get(s->state, "status"), "running"); }

json_t *session_list_json(void) {
    json_t *list = json_array();
    for (size_t i = 0; i < session_count; i++)
        if (is_listed(sessions[i])) json_array_append_new(list, session_json(sessions[i]));
    return json_pack("{so}", "sessions", list);
}

fault *registry_check_room(const char *name) {
    TRY(check_name(name, "session"));
    if (registry_lookup(name))
        return fault_new(FAULT_exists, "there is already a session \"%s\"; delete it, or choose another name", name);
    if (session_count < SESSION_MAX) return NULL;
    return fault_new(FAULT_too_many, "the daemon holds at most %d sessions; delete one", SESSION_MAX);
}

session *registry_insert(const char *name, journal *j) {
    session *s = sessions[session_count++] = memory_new(sizeof *s);
    snprintf(s->name, sizeof s->name, "%s", name);
    s->journal = j;
    return s;
}

fault *registry_add(const char *name, json_t *device, session **s) {
    TRY(registry_check_room(name));
    AUTO_FREE char *folder = home_path("sessions/%" PRIu64 "-%s", home_next_number("sessions"), name);
    journal *j = NULL;
    fault *f = journal_create(folder, &j);
    if (f) {
        journal_release(&j);
        return f;
    }
    *s = registry_insert(name, j);
    (*s)->device = device;
    if ((f = mirror_connect(*s))) json_decref(registry_discard(*s));
    return f;
}

void registry_disconnect(session *s, fault *why) {
    mirror_notify(s, true);
    recovery_end(s, why);
    deed_cancel(s, why);
    if (s->compiling) compiler_cancel(s->compiling, json_incref(why));
    link_close(&s->link, why);
}

void registry_drop(session *s, fault *why) {
    size_t index = 0;
    while (sessions[index] != s) index++;
    memmove(&sessions[index], &sessions[index + 1], (--session_count - index) * sizeof(session *));
    s->dropped = true;
    registry_disconnect(s, why);
    journal_release(&s->journal);
    blob_free(&s->recordings);
    session_tidy_recordings(s->name);
    for (size_t i = 0; i < SESSION_CHANGES_KEPT; i++) json_decref(s->changes[i]);
    model_release(&s->source.model);
    json_t *owned[] = {s->source_hash, s->settings, s->state, s->stand_in, s->warning, s->recording};
    for (size_t i = 0; i < COUNT_OF(owned); i++) json_decref(owned[i]);
    free(s);
    malloc_trim(0); /* An idle daemon on a shared machine shouldn't sit on its peak. */
}

fault *registry_discard(session *s) {
    TRY(journal_delete(s->journal));
    if (is_listed(s)) log_line("session %s: deleted", s->name);
    registry_drop(s, mirror_interruption(s, "the session was deleted"));
    return NULL;
}

typedef struct {
    session *session;
    link_callback *done;
    void *context;
} deletion;

static void on_recording_ended(void *context, link_reply *reply) {
    AUTO_FREE deletion *d = context;
    bool stays = d->session->dropped && !d->session->journal->deleted;
    json_auto_t *f = stays ? json_incref(reply->error) : d->session->dropped ? NULL : registry_discard(d->session);
    d->done(d->context, &(link_reply){.error = f});
}

fault *session_delete(const char *name, link_callback *done, void *context) {
    session *s = registry_lookup(name);
    if (!s) return session_find(name, &s);
    if (s->ready && s->recording && !s->finishing && !s->lost) {
        deletion *d = memory_new(sizeof *d);
        *d = (deletion){s, done, context};
        return session_end_recording(s, on_recording_ended, d);
    }
    TRY(registry_discard(s));
    done(context, &(link_reply){0});
    return NULL;
}
