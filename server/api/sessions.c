/* The routes under /v1/sessions. */
#include "api/handlers.h"
#include "api/replies.h"
#include "api/routes.h"
#include "formats/picture.h"
#include "model/settings.h"
#include "stream/stream.h"
#include "video/still.h"

#include <string.h>

enum { WEBSOCKET_KEY_LENGTH = 24 };

static void send_params(void *r, link_reply *reply) {
    if (!replies_refused(r, reply))
        request_send_json(r, MHD_HTTP_OK, json_incref(json_object_get(reply->result, "params")));
}

static void send_png(void *r, link_reply *reply) {
    replies_state(r, reply, json_object_get(reply->result, "header"), "image/png");
}

static void send_jpeg(void *r, link_reply *reply) {
    replies_state(r, reply, json_object_get(reply->result, "header"), "image/jpeg");
}

static void send_stats(void *r, link_reply *reply) {
    if (!replies_refused(r, reply)) request_send_blob(r, "application/json", reply->attached);
}

fault *sessions_with_body(request *r, session **s, json_t **body) {
    TRY(session_find(r->names[0], s));
    if (!r->received && strcmp(r->route->method, "PATCH") == 0)
        return fault_new(FAULT_bad_json, "the body is empty; a PATCH needs a JSON object");
    return request_json(r, body);
}

fault *sessions_with_query(request *r, const check_rule *rules, session **s, json_t **query) {
    TRY(session_find(r->names[0], s));
    TRY(request_query(r, query));
    return check_query(*query, rules);
}

fault *sessions_fetch(request *r, const char *part, link_callback *send) {
    session *s;
    TRY(session_find(r->names[0], &s));
    return session_fetch(s, part, send, r);
}

fault *sessions_list(request *r) { return request_send_json(r, MHD_HTTP_OK, session_list_json()); }

fault *sessions_create(request *r) {
    json_auto_t *body = NULL;
    TRY(request_json(r, &body));
    return replies_advise(r, session_create(body, replies_created, r));
}

fault *sessions_get(request *r) {
    session *s;
    TRY(session_peek(r->names[0], &s));
    return request_send_json(r, MHD_HTTP_OK, session_json(s));
}

fault *sessions_patch(request *r) {
    session *s;
    json_auto_t *body = NULL;
    TRY(sessions_with_body(r, &s, &body));
    return session_patch(s, body, replies_session, r);
}

fault *sessions_delete(request *r) { return session_delete(r->names[0], replies_nothing, r); }

fault *sessions_get_model(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    json_t *entry = catalog_entry_json(&s->source), *header = json_copy(json_object_get(entry, "header"));
    json_object_set_new(header, "view", settings_view(s->settings, s->source.model));
    json_object_set_new(entry, "header", header);
    return request_send_json(r, MHD_HTTP_OK, entry);
}

fault *sessions_get_source(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    return request_send_bytes(r, "text/plain; charset=utf-8", s->source.model->file, s->source.model->file_size);
}

fault *sessions_put_source(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    return session_replace_source(s, r->body, replies_session, r);
}

fault *sessions_get_params(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    return request_send_json(r, MHD_HTTP_OK, json_incref(json_object_get(s->settings, "params")));
}

fault *sessions_patch_params(request *r) {
    session *s;
    json_auto_t *body = NULL;
    TRY(sessions_with_body(r, &s, &body));
    json_auto_t *change = json_pack("{sO}", "params", body);
    return session_patch(s, change, send_params, r);
}

fault *sessions_step(request *r) {
    session *s;
    json_auto_t *body = NULL;
    TRY(sessions_with_body(r, &s, &body));
    return session_step(s, body, replies_session, r);
}

fault *sessions_reset(request *r) {
    session *s;
    json_auto_t *body = NULL;
    TRY(sessions_with_body(r, &s, &body));
    TRY(check_object(body, "", (const check_rule[]){{0}}));
    return session_reset(s, replies_session, r);
}

fault *sessions_restart(request *r) {
    json_auto_t *body = NULL;
    TRY(request_json(r, &body));
    TRY(check_object(body, "", (const check_rule[]){{0}}));
    return session_restart(r->names[0], replies_session, r);
}

fault *sessions_get_field(request *r) {
    session *s;
    const model_item *field;
    TRY(sessions_find_field(r, &s, &field));
    return session_download(s, field, replies_file, r);
}

fault *sessions_put_field(request *r) {
    session *s;
    const model_item *field;
    TRY(sessions_find_field(r, &s, &field));
    return session_upload(s, field, r->body, replies_session, r);
}

fault *sessions_find_field(const request *r, session **s, const model_item **field) {
    TRY(session_find(r->names[0], s));
    return model_field((*s)->source.model, r->names[1], field);
}

static fault *get_picture(request *r, const char *format, const check_rule *rules, link_callback *send) {
    session *s;
    json_auto_t *query = NULL;
    TRY(sessions_with_query(r, rules, &s, &query));
    if (strcmp(format, "jpeg") == 0) json_object_update_missing_new(query, json_pack("{si}", "quality", STILL_QUALITY));
    return session_picture(s, format, query, send, r);
}

fault *sessions_png(request *r) { return get_picture(r, "png", (const check_rule[]){PICTURE_RULES, {0}}, send_png); }

fault *sessions_jpeg(request *r) {
    return get_picture(r, "jpeg", (const check_rule[]){PICTURE_RULES, PICTURE_QUALITY_RULE, {0}}, send_jpeg);
}

fault *sessions_mesh(request *r) { return sessions_fetch(r, "mesh", replies_file); }

fault *sessions_texture(request *r) { return sessions_fetch(r, "texture", send_png); }

fault *sessions_stats(request *r) { return sessions_fetch(r, "stats", send_stats); }

fault *sessions_stream(request *r) {
    session *s;
    json_auto_t *query = NULL;
    AUTO_OPTIONS stream_options options = {0};
    TRY(session_find(r->names[0], &s));
    TRY(request_query(r, &query));
    TRY(options_parse(s, query, &options));

    const char *upgrade = request_header(r, "Upgrade"), *key = request_header(r, "Sec-WebSocket-Key"),
               *version = request_header(r, "Sec-WebSocket-Version");
    if (!upgrade || strcasecmp(upgrade, "websocket") != 0 || !key || strlen(key) != WEBSOCKET_KEY_LENGTH ||
        strpbrk(key, "\r\n") || !version || strcmp(version, "13") != 0)
        return fault_new(FAULT_upgrade_required, "the stream needs a WebSocket client (protocol version 13)");
    TRY(stream_adopt(request_socket(r), key, s, &options));
    r->handed_over = true;
    return NULL;
}
