/* Keeps the daemon's copy of a session in step with its worker. */
#include "base/clock.h"
#include "base/digest.h"
#include "base/log.h"
#include "model/settings.h"
#include "session/inside.h"

#include <inttypes.h>
#include <string.h>

/* After a crash, a running session comes back at most this far behind. */
#define MARK_SECONDS 0.25

static session_observer *observer;

void session_observe(session_observer *new_observer) { observer = new_observer; }

void mirror_notify(session *s, bool gone) {
    if (observer) observer(s, gone);
}

fault *mirror_interruption(const session *s, const char *cause) {
    uint64_t step = json_whole_at(s->state, "step");
    return fault_with(fault_new(FAULT_interrupted, "%s at step %" PRIu64, cause, step), "step",
                      json_integer((json_int_t)step));
}

void mirror_mark(session *s) {
    if (!s->ready || s->lost) return;
    /* A step call would have left it paused. */
    if (!s->saving.last) s->resumes = session_runs(s) && !s->step_calls;
    journal_mark(s->journal, json_whole_at(s->state, "step"), !s->resumes);
    s->marked = clock_now();
}

static bool differs(json_t *a, json_t *b, const char *key) {
    return !json_equal(json_object_get(a, key), json_object_get(b, key));
}

static void on_state(void *context, json_t *state) {
    static const check_rule rules[] = {
        {"status", CHECK_STRING, .required = true, .choices = "running paused failed"},
        {"step", CHECK_WHOLE, .required = true, .max = 2 * JSON_MAX_WHOLE},
        {"time", CHECK_NUMBER, .required = true, .max = 1e300},
        {"alive", CHECK_WHOLE, .required = true, .max = JSON_MAX_WHOLE},
        {"error", CHECK_ANY, .required = true},
        {"steps_per_second", CHECK_NUMBER, .required = true, .max = 1e300},
        {"gpu_bytes", CHECK_WHOLE, .required = true, .max = JSON_MAX_WHOLE},
        {"version", CHECK_WHOLE, .max = JSON_MAX_WHOLE},
        {"work", CHECK_NUMBER, .max = 1e300},
        {0},
    };
    session *s = context;
    json_auto_t *malformed = check_object(state, "state", rules);
    if (malformed) return;
    json_t *error = json_object_get(state, "error");
    if (differs(state, s->state, "error") && json_is_object(error))
        log_line("session %s: %s", s->name, fault_message(error));
    bool turned = differs(state, s->state, "status"), moved = differs(state, s->state, "step");
    s->revision += turned || differs(state, s->state, "error");
    s->version = json_whole_at(state, "version");
    s->saving.work = json_number_at(state, "work");
    json_object_del(state, "version");
    json_object_del(state, "work");
    json_decref(s->state);
    s->state = json_incref(state);
    /* With a record pending, this may be the state after a change that the log doesn't have yet. */
    if (!s->journal->pending && (turned || (moved && clock_now() > s->marked + MARK_SECONDS))) mirror_mark(s);
    keeper_consider();
    mirror_notify(s, false);
}

static void on_lost(void *context, fault *why) {
    session *s = context;
    s->resumes = false;
    if (!s->journal->pending && s->ready) journal_mark(s->journal, json_whole_at(s->state, "step"), true);
    s->lost = true;
    if (s->ready)
        fault_with(why, "message", json_sprintf("%s; POST .../restart brings the session back", fault_message(why)));
    if (!s->state) return;
    json_auto_t *state = json_copy(s->state);
    json_object_update_new(state, json_pack("{sssOsi}", "status", "failed", "error", why, "steps_per_second", 0));
    on_state(s, state);
}

fault *mirror_connect(session *s) {
    AUTO_FREE char *folder = NULL;
    TRY(recording_make_room(s, &folder));
    return link_open((link_events){on_state, on_lost, s, .folder = folder}, &s->link);
}

void mirror_model(session *s, model *m) {
    model_retain(m);
    model_release(&s->source.model);
    s->source.model = m;
    json_decref(s->source_hash);
    s->source_hash = digest_json(m->file, m->file_size);
}

/* Takes over the event. */
static void announce(session *s, json_t *event) {
    json_t **slot = &s->changes[s->change_count++ % SESSION_CHANGES_KEPT];
    json_decref(*slot);
    *slot = event;
}

/* The worker has done the same, to the same settings. */
static void mirror_source(session *s, model *m) {
    json_auto_t *before = s->settings;
    json_decref(settings_adapt(s->source.model, before, m, &s->settings, NULL));
    mirror_model(s, m);
    s->source.builtin = false;
    log_line("session %s: runs new source", s->name);
}

void mirror_change(session *s, json_t *change, json_t *stamped, model *m) {
    static const char *const run_keys[] = {"params", "dt",     "camera", "pointer", "keys",
                                           "reset",  "upload", "state",  "source"};
    if (m) mirror_source(s, m);
    settings_apply(s->settings, change);
    if (json_object_get(stamped, "count"))
        json_object_set_new(s->settings, "count", json_integer((json_int_t)json_whole_at(stamped, "count")));
    s->revision++;
    s->look += !s->source.model->picture && (json_object_get(change, "camera") || json_object_get(change, "params") ||
                                             json_object_get(change, "dt"));
    json_auto_t *event = json_pack("{sssI}", "event", "change", "step", (json_int_t)json_whole_at(stamped, "step"));
    for (size_t i = 0; i < COUNT_OF(run_keys); i++)
        if (json_object_get(change, run_keys[i]))
            json_object_set(event, run_keys[i], json_object_get(stamped, run_keys[i]));
    if (json_object_size(event) > 2) announce(s, json_incref(event));
}

fault *mirror_description(session *s, const link_reply *reply) {
    const char *name = json_string_at(reply->result, "model");
    AUTO_MODEL model *m = NULL;
    json_auto_t *settings = NULL;
    if (!name || !reply->attached) return fault_new(FAULT_worker_failed, "the worker didn't describe its session");
    TRY(check_name(name, "model"));
    TRY(model_parse_blob(reply->attached, &m));
    TRY(settings_restore(m, json_object_get(reply->result, "settings"), &settings));
    json_decref(s->settings);
    s->settings = json_incref(settings);
    mirror_model(s, m);
    const catalog_entry *known;
    json_auto_t *unknown = catalog_find(name, &known);
    snprintf(s->source.name, sizeof s->source.name, "%s", name);
    s->source.builtin = !unknown && known->builtin && strcmp(known->model->file, m->file) == 0;
    s->revision++;
    s->look++;
    return NULL;
}
