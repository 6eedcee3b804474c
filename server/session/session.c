#include "session/session.h"

#include "base/digest.h"
#include "base/log.h"
#include "model/settings.h"
#include "session/compiler.h"
#include "session/devices.h"
#include "session/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SESSIONS = 64 };

static session *sessions[MAX_SESSIONS];
static size_t session_count;
static session_observer *observer;

/* A request to a session's worker. */
struct session_call {
    session *session;
    json_t *change; /* To mirror once the worker has applied it. */
    model *model;   /* Of a change of source. */
    const blob *source;
    bool creates;
    link_callback *done;
    void *context;
};

static void discard(session *s);

void session_observe(session_observer *new_observer) { observer = new_observer; }

static void notify(session *s, bool deleted) {
    if (observer) observer(s, deleted);
}

static session *lookup(const char *name) {
    for (size_t i = 0; i < session_count; i++)
        if (strcmp(sessions[i]->name, name) == 0) return sessions[i];
    return NULL;
}

fault *session_find(const char *name, session **s) {
    if ((*s = lookup(name)) && (*s)->state) return NULL;
    json_auto_t *known = json_object();
    for (size_t i = 0; i < session_count; i++)
        if (sessions[i]->state) json_object_set_new(known, sessions[i]->name, json_null());
    return fault_suggest(fault_new(FAULT_no_session, "there is no session \"%.80s\"", name), name, known);
}

json_t *session_json(const session *s) {
    json_t *shown = json_pack("{sssssO}", "name", s->name, "model", s->source.name, "source_hash", s->source_hash),
           *device = s->device;
    json_object_update(shown, s->state);
    settings_show(s->settings, shown);
    json_object_set_new(shown, "paused", json_boolean(!json_string_is(json_object_get(s->state, "status"), "running")));
    json_object_set_new(shown, "device",
                        json_pack("{sOsOsO}", "index", json_object_get(device, "index"), "name",
                                  json_object_get(device, "name"), "kind", json_object_get(device, "kind")));
    return shown;
}

bool session_runs(const session *s) { return json_string_is(json_object_get(s->state, "status"), "running"); }

json_t *session_list_json(void) {
    json_t *list = json_array();
    for (size_t i = 0; i < session_count; i++)
        if (sessions[i]->state) json_array_append_new(list, session_json(sessions[i]));
    return json_pack("{so}", "sessions", list);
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
    s->revision += differs(state, s->state, "status") || differs(state, s->state, "error");
    s->version = json_whole_at(state, "version");
    json_object_del(state, "version");
    json_object_del(state, "work");
    json_decref(s->state);
    s->state = json_incref(state);
    notify(s, false);
}

static void on_lost(void *context, fault *why) {
    session *s = context;
    s->lost = true;
    if (!s->state) return;
    json_auto_t *state = json_copy(s->state);
    json_object_update_new(state, json_pack("{sssOsi}", "status", "failed", "error", why, "steps_per_second", 0));
    on_state(s, state);
}

static void set_model(session *s, model *m) {
    model_release(&s->source.model);
    s->source.model = model_retain(m);
    json_decref(s->source_hash);
    s->source_hash = digest_json(m->file, m->file_size);
}

/* The worker has done the same, to the same settings. */
static void mirror_source(session *s, model *m) {
    json_auto_t *before = s->settings;
    json_decref(settings_adapt(s->source.model, before, m, &s->settings, NULL));
    set_model(s, m);
    s->source.builtin = false;
    log_line("session %s: runs new source", s->name);
}

/* `stamped` is the worker's copy of the change. */
static void mirror_change(session *s, json_t *change, json_t *stamped) {
    static const char *const run_keys[] = {"params", "dt", "camera", "pointer", "keys", "reset", "upload", "source"};
    settings_apply(s->settings, change);
    s->revision++;
    s->look += !s->source.model->picture && (json_object_get(change, "camera") || json_object_get(change, "params") ||
                                             json_object_get(change, "dt"));
    json_auto_t *event = json_pack("{sssI}", "event", "change", "step", (json_int_t)json_whole_at(stamped, "step"));
    for (size_t i = 0; i < COUNT_OF(run_keys); i++)
        if (json_object_get(change, run_keys[i]))
            json_object_set(event, run_keys[i], json_object_get(stamped, run_keys[i]));
    if (json_object_size(event) > 2) {
        json_t **slot = &s->changes[s->change_count++ % SESSION_CHANGES_KEPT];
        json_decref(*slot);
        *slot = json_incref(event);
    }
    notify(s, false);
}

static void on_reply(void *context, link_reply *reply) {
    AUTO_FREE session_call *p = context;
    session *s = p->session;
    json_auto_t *change = p->change, *shown = NULL;
    AUTO_MODEL model *m = p->model;
    if (!reply->error) {
        if (m) mirror_source(s, m);
        if (change) mirror_change(s, change, reply->result);
        shown = session_json(s);
        if (m) json_object_set(shown, "renewed", json_object_get(reply->result, "renewed"));
        reply->result = shown;
    }
    if (p->creates && !reply->error)
        log_line("session %s: created from %s on %s", s->name, s->source.name, json_string_at(s->device, "name"));
    p->done(p->context, reply);
    if (p->creates && reply->error && s->link) discard(s);
}

/* Takes over the request, p.change and p.model. */
static fault *call(json_t *request, const blob *attached, session_call p) {
    session_call *kept = memory_new(sizeof *kept);
    *kept = p;
    fault *f = link_call(p.session->link, request, attached, on_reply, kept);
    if (!f) return NULL;
    json_decref(p.change);
    model_release(&p.model);
    free(kept);
    return f;
}

static void ignore_reply(void *unused, link_reply *reply) {}

/* Only the worker can tell whether a missing file matters. */
static fault *offer_files(const session *s, const model *m, json_t *settings) {
    for (int i = 0; i < MODEL_FILES; i++) {
        const char *name = settings_file(settings, m, i);
        const blob *file = NULL;
        if (name) json_decref(store_find(name, &file));
        if (file)
            TRY(link_call(s->link, json_pack("{sssiss}", "op", "file", "slot", i, "name", name), file, ignore_reply,
                          NULL));
    }
    return NULL;
}

static fault *start(session *s, json_t *request, link_callback *done, void *context) {
    const model *m = s->source.model;
    AUTO_BLOB blob *file = NULL;
    TRY(settings_create(m, request, devices_is_software(s->device), &s->settings));
    TRY(blob_from(m->file, m->file_size, &file));
    TRY(link_open((link_events){on_state, on_lost, s}, &s->link));
    TRY(offer_files(s, m, s->settings));
    return call(json_pack("{sssOsO}", "op", "create", "egl_index", json_object_get(s->device, "egl_index"), "settings",
                          s->settings),
                file, (session_call){.session = s, .creates = true, .done = done, .context = context});
}

fault *session_create(json_t *request, link_callback *done, void *context) {
    const char *name = json_string_at(request, "name"), *model_name = json_string_at(request, "model");
    const catalog_entry *source;
    json_t *device;
    json_auto_t *no_model = catalog_find(model_name ? model_name : "", &source);
    TRY(settings_check_request(no_model ? NULL : source->model, request));
    TRY(check_name(name, "session"));
    TRY(json_incref(no_model));
    TRY(devices_choose(json_object_get(request, "device"), &device));
    if (lookup(name))
        return fault_new(FAULT_exists, "there is already a session \"%s\"; delete it, or choose another name", name);
    if (session_count == MAX_SESSIONS)
        return fault_new(FAULT_too_many, "the daemon holds at most %d sessions; delete one", MAX_SESSIONS);

    session *s = sessions[session_count++] = memory_new(sizeof *s);
    snprintf(s->name, sizeof s->name, "%s", name);
    s->source = *source;
    s->source.model = NULL;
    set_model(s, source->model);
    s->device = device;
    fault *f = start(s, request, done, context);
    if (f) discard(s);
    return f;
}

/* Takes over the change. */
static fault *send_change(session *s, json_t *change, const blob *file, link_callback *done, void *context) {
    return call(json_pack("{sssO}", "op", "change", "change", change), file,
                (session_call){.session = s, .change = change, .done = done, .context = context});
}

fault *session_patch(session *s, json_t *change, link_callback *done, void *context) {
    TRY(settings_check_change(s->source.model, s->settings, change));
    return send_change(s, json_incref(change), NULL, done, context);
}

fault *session_reset(session *s, link_callback *done, void *context) {
    return send_change(s, json_pack("{sb}", "reset", true), NULL, done, context);
}

fault *session_upload(session *s, const model_item *field, const blob *file, link_callback *done, void *context) {
    TRY(blob_map((blob *)file));
    return send_change(
        s, json_pack("{s{ssso}}", "upload", "field", field->name, "hash", digest_json(file->data, file->size)), file,
        done, context);
}

static fault *send_source(const session_call *compiled) {
    session *s = compiled->session;
    json_auto_t *settings = NULL;
    TRY(settings_adapt(s->source.model, s->settings, compiled->model, &settings, NULL));
    TRY(offer_files(s, compiled->model, settings));
    session_call p = *compiled;
    p.change = json_pack("{s{so}}", "source", "hash", digest_json(p.source->data, p.source->size));
    model_retain(p.model);
    return call(json_pack("{sssO}", "op", "change", "change", p.change), p.source, p);
}

static void on_compiled(void *context, link_reply *reply) {
    AUTO_FREE session_call *p = context;
    p->session->compiling = NULL;
    json_auto_t *f = reply->error ? json_incref(reply->error) : send_source(p);
    model_release(&p->model);
    if (f) p->done(p->context, &(link_reply){.error = f});
}

static fault *interruption(const session *s, const char *cause) {
    uint64_t step = json_whole_at(s->state, "step");
    return fault_with(fault_new(FAULT_interrupted, "%s at step %" PRIu64, cause, step), "step",
                      json_integer((json_int_t)step));
}

fault *session_replace_source(session *s, blob *file, link_callback *done, void *context) {
    AUTO_MODEL model *m = NULL;
    TRY(blob_map(file));
    TRY(model_parse(file->data, file->size, &m));
    if (s->compiling) compiler_cancel(s->compiling, interruption(s, "newer source took this file's place"));
    session_call *p = memory_new(sizeof *p);
    fault *f = compiler_start(file, s->device, on_compiled, p);
    if (f) {
        free(p);
        return f;
    }
    *p = (session_call){.session = s, .model = model_retain(m), .source = file, .done = done, .context = context};
    s->compiling = p;
    return NULL;
}

/* Takes over the request. */
static fault *ask(session *s, json_t *request, link_callback *done, void *context) {
    return call(request, NULL, (session_call){.session = s, .done = done, .context = context});
}

fault *session_step(session *s, json_t *request, link_callback *done, void *context) {
    static const check_rule rules[] = {
        {"steps", CHECK_WHOLE, .max = JSON_MAX_WHOLE}, {"until", CHECK_WHOLE, .max = JSON_MAX_WHOLE}, {0}};
    TRY(check_object(request, "", rules));
    if (json_object_size(request) > 1) return check_fault("until", "can't be given together with steps");
    json_t *message = json_pack("{sssi}", "op", "step", "steps", 1);
    json_object_update(message, request);
    return ask(s, message, done, context);
}

fault *session_download(session *s, const model_item *field, link_callback *done, void *context) {
    return ask(s, json_pack("{ssss}", "op", "field", "field", field->name), done, context);
}

fault *session_picture(session *s, const char *format, json_t *options, link_callback *done, void *context) {
    json_t *camera = json_object_get(options, "camera");
    if (camera) TRY(settings_complete_camera(camera, "camera", json_object_get(s->settings, "camera")));
    json_t *message = json_pack("{ssss}", "op", "picture", "format", format);
    json_object_update(message, options);
    return link_call(s->link, message, NULL, done, context);
}

fault *session_view_part(session *s, const char *part, link_callback *done, void *context) {
    return ask(s, json_pack("{ss}", "op", part), done, context);
}

fault *session_stats(session *s, link_callback *done, void *context) {
    return ask(s, json_pack("{ss}", "op", "stats"), done, context);
}

/* Takes over `why`, the answer to the requests that are still open. */
static void destroy(session *s, fault *why) {
    size_t index = 0;
    while (sessions[index] != s) index++;
    memmove(&sessions[index], &sessions[index + 1], (--session_count - index) * sizeof(session *));
    notify(s, true);
    if (s->compiling) compiler_cancel(s->compiling, json_incref(why));
    link_close(&s->link, why);
    if (s->state) log_line("session %s: deleted", s->name);
    for (size_t i = 0; i < SESSION_CHANGES_KEPT; i++) json_decref(s->changes[i]);
    model_release(&s->source.model);
    json_decref(s->source_hash);
    json_decref(s->settings);
    json_decref(s->state);
    free(s);
}

static void discard(session *s) { destroy(s, interruption(s, "the session was deleted")); }

fault *session_delete(const char *name) {
    session *s = lookup(name);
    if (!s) return session_find(name, &s);
    discard(s);
    return NULL;
}

void session_delete_all(void) {
    while (session_count) destroy(sessions[0], fault_new(FAULT_overloaded, "the daemon is stopping"));
}
