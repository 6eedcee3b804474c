/* What users ask of a session. */
#include "formats/table.h"
#include "model/settings.h"
#include "session/compiler.h"
#include "session/devices.h"
#include "session/inside.h"
#include "session/store.h"

#include <stdlib.h>
#include <string.h>

struct session_call {
    session *session;
    model *model; /* Of new source. */
    const blob *source;
    json_t *fork; /* The request for one. */
    bool steps;
    link_callback *done;
    void *context;
};

/* Moves the keys that name and shape a starting state out of a request. *options stays NULL without one. */
static fault *take_state(json_t *request, json_t **options, const blob **file) {
    static const check_rule rules[] = {{"state", CHECK_STRING, .required = true}, TABLE_READ_RULES, {0}};
    if (!json_object_get(request, "state")) return NULL;
    *options = json_object();
    for (const check_rule *rule = rules; rule->key; rule++) {
        json_object_set(*options, rule->key, json_object_get(request, rule->key));
        json_object_del(request, rule->key);
    }
    TRY(check_object(*options, "", rules));
    const char *name = json_string_at(*options, "state");
    TRY(check_file_name(name, "state"));
    fault *f = store_find(name, file);
    if (f) return fault_with(f, "files", json_pack("[s]", name));
    json_object_del(*options, "state");
    return NULL;
}

fault *session_create(json_t *request, link_callback *done, void *context) {
    const char *name = json_string_at(request, "name"), *model_name = json_string_at(request, "model");
    const catalog_entry *source;
    json_t *device;
    json_auto_t *no_model = catalog_find(model_name ? model_name : "", &source), *options = NULL, *settings = NULL;
    const blob *state = NULL;
    TRY(take_state(request, &options, &state));
    TRY(settings_check_request(no_model ? NULL : source->model, request));
    TRY(check_name(name, "session"));
    TRY(json_incref(no_model));
    TRY(devices_choose(json_object_get(request, "device"), &device));
    TRY(registry_check_room(name));
    TRY(settings_create(source->model, request, devices_is_software(device), &settings));
    AUTO_BLOB blob *file = NULL;
    TRY(blob_from(source->model->file, source->model->file_size, &file));

    session *s;
    TRY(registry_add(name, device, &s));
    s->source = *source;
    s->source.model = NULL;
    mirror_model(s, source->model);
    s->settings = json_incref(settings);
    json_t *record = json_pack("{s{sssOsO*}sO*}", "create", "model", source->name, "settings", settings, "state",
                               options, "run", json_is_true(json_object_get(settings, "paused")) ? NULL : json_true());
    deed_do(&(deed_desc){s, record, file, state, source->model, settings, done, context});
    return NULL;
}

static fault *restore(const char *name, json_t *device, bool runs, const blob *file, link_callback *done,
                      void *context) {
    session *s = registry_lookup(name);
    if (s) TRY(session_find(name, &s));
    else TRY(registry_add(name, device, &s));
    json_t *record = json_pack("{s{}sO*}", "restore", "run", runs ? json_true() : NULL);
    deed_do(&(deed_desc){s, record, file, .done = done, .context = context});
    return NULL;
}

fault *session_restore(const char *name, json_t *device_choice, bool replace, const blob *file, link_callback *done,
                       void *context) {
    json_t *device;
    if (!replace) TRY(registry_check_room(name));
    if (device_choice && registry_lookup(name)) return check_fault("device", "can only be chosen for a new session");
    TRY(devices_choose(device_choice, &device));
    return restore(name, device, false, file, done, context);
}

/* Takes over the change. */
static fault *send_change(session *s, json_t *change, const blob *file, link_callback *done, void *context) {
    deed_do(&(deed_desc){s, json_pack("{so}", "change", change), file, .done = done, .context = context});
    return NULL;
}

fault *session_patch(session *s, json_t *change, link_callback *done, void *context) {
    TRY(settings_check_change(s->source.model, s->settings, change));
    return send_change(s, json_incref(change), NULL, done, context);
}

fault *session_reset(session *s, link_callback *done, void *context) {
    return send_change(s, json_pack("{sb}", "reset", true), NULL, done, context);
}

fault *session_upload(session *s, const model_item *field, const blob *file, link_callback *done, void *context) {
    return send_change(s, json_pack("{s{ss}}", "upload", "field", field->name), file, done, context);
}

fault *session_upload_state(session *s, json_t *options, const blob *file, link_callback *done, void *context) {
    return send_change(s, json_pack("{sO}", "state", options), file, done, context);
}

static void on_compiled(void *context, link_reply *reply) {
    AUTO_FREE session_call *p = context;
    AUTO_MODEL model *m = p->model;
    session *s = p->session;
    s->compiling = NULL;
    json_auto_t *settings = NULL;
    json_auto_t *f =
        reply->error ? json_incref(reply->error) : settings_adapt(s->source.model, s->settings, m, &settings, NULL);
    if (f) p->done(p->context, &(link_reply){.error = f});
    else
        deed_do(&(deed_desc){s, json_pack("{s{s{}}}", "change", "source"), p->source, NULL, m, settings, p->done,
                             p->context});
}

fault *session_replace_source(session *s, blob *file, link_callback *done, void *context) {
    AUTO_MODEL model *m = NULL;
    TRY(blob_map(file));
    TRY(model_parse(file->data, file->size, &m));
    if (s->compiling) compiler_cancel(s->compiling, mirror_interruption(s, "newer source took this file's place"));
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

static fault *finish_fork(const session_call *p, const blob *checkpoint) {
    const session *s = p->session;
    json_t *paused = json_object_get(p->fork, "paused"), *device = s->device,
           *choice = json_object_get(p->fork, "device");
    if (!checkpoint) return fault_new(FAULT_overloaded, "the daemon has run out of descriptors");
    if (choice) TRY(devices_choose(choice, &device));
    TRY(registry_check_room(json_string_at(p->fork, "name")));
    return restore(json_string_at(p->fork, "name"), device, paused ? json_is_false(paused) : s->resumes, checkpoint,
                   p->done, p->context);
}

static void on_reply(void *context, link_reply *reply) {
    AUTO_FREE session_call *p = context;
    json_auto_t *fork = p->fork, *f = json_incref(reply->error), *shown = NULL;
    p->session->step_calls -= p->steps;
    if (p->steps && (!f || !p->session->journal->pending)) mirror_mark(p->session);
    if (!f && fork && !(f = finish_fork(p, reply->attached))) return;
    if (!f) shown = session_json(p->session);
    /* A file is of the step at which it was asked for. */
    if (!f && json_object_get(reply->result, "step"))
        json_object_set(shown, "step", json_object_get(reply->result, "step"));
    p->done(p->context, &(link_reply){f, shown, reply->attached});
}

/* Takes over the request. */
static fault *call(json_t *request, session_call p) {
    session_call *kept = memory_new(sizeof *kept);
    *kept = p;
    fault *f = link_call(p.session->link, request, NULL, on_reply, kept);
    if (f) {
        free(kept);
        return f;
    }
    json_incref(p.fork);
    p.session->step_calls += p.steps;
    return NULL;
}

static fault *ask(session *s, json_t *request, link_callback *done, void *context) {
    return call(request, (session_call){.session = s, .done = done, .context = context});
}

fault *session_step(session *s, json_t *request, link_callback *done, void *context) {
    static const check_rule rules[] = {
        {"steps", CHECK_WHOLE, .max = JSON_MAX_WHOLE}, {"until", CHECK_WHOLE, .max = JSON_MAX_WHOLE}, {0}};
    TRY(check_object(request, "", rules));
    if (json_object_size(request) > 1) return check_fault("until", "can't be given together with steps");
    json_t *message = json_pack("{sssi}", "op", "step", "steps", 1);
    json_object_update(message, request);
    return call(message, (session_call){.session = s, .steps = true, .done = done, .context = context});
}

fault *session_fork(session *s, json_t *request, link_callback *done, void *context) {
    static const check_rule rules[] = {
        {"name", CHECK_STRING, .required = true}, {"paused", .kind = CHECK_BOOL}, {"device", .kind = CHECK_ANY}, {0}};
    TRY(check_object(request, "", rules));
    TRY(registry_check_room(json_string_at(request, "name")));
    return call(json_pack("{ss}", "op", "checkpoint"),
                (session_call){.session = s, .fork = request, .done = done, .context = context});
}

fault *session_download(session *s, const model_item *field, link_callback *done, void *context) {
    return ask(s, json_pack("{ssss}", "op", "field", "field", field->name), done, context);
}

fault *session_download_state(session *s, json_t *options, link_callback *done, void *context) {
    TRY(table_check_options(s->source.model, options, ""));
    json_t *message = json_pack("{ss}", "op", "state");
    json_object_update(message, options);
    return ask(s, message, done, context);
}

fault *session_picture(session *s, const char *format, json_t *options, link_callback *done, void *context) {
    json_t *camera = json_object_get(options, "camera");
    if (camera) TRY(settings_complete_camera(camera, "camera", json_object_get(s->settings, "camera")));
    json_t *message = json_pack("{ssss}", "op", "picture", "format", format);
    json_object_update(message, options);
    return link_call(s->link, message, NULL, done, context);
}

fault *session_fetch(session *s, const char *part, link_callback *done, void *context) {
    return ask(s, json_pack("{ss}", "op", part), done, context);
}
