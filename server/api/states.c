/* The routes that take a whole session in or out. */
#include "api/handlers.h"
#include "api/replies.h"
#include "api/routes.h"
#include "formats/table.h"

#include <string.h>

static fault *check_body(const request *r) {
    return r->received ? NULL : fault_new(FAULT_bad_request, "the body is empty; send the file with curl -T");
}

fault *states_get(request *r) {
    session *s;
    json_auto_t *query = NULL;
    TRY(sessions_with_query(r, (const check_rule[]){TABLE_WRITE_RULES, {0}}, &s, &query));
    json_object_set_new(query, "format", json_string(strrchr(r->route->pattern, '.') + 1));
    return session_download_state(s, query, replies_file, r);
}

fault *states_put(request *r) {
    session *s;
    json_auto_t *query = NULL;
    TRY(sessions_with_query(r, (const check_rule[]){TABLE_READ_RULES, {0}}, &s, &query));
    TRY(check_body(r));
    TRY(session_upload_state(s, query, r->body, replies_session, r));
    blob_free(&r->body);
    return NULL;
}

fault *states_get_checkpoint(request *r) { return sessions_fetch(r, "checkpoint", replies_file); }

fault *states_put_checkpoint(request *r) {
    session *s;
    json_auto_t *query = NULL, *missing = session_peek(r->names[0], &s);
    TRY(request_query(r, &query));
    TRY(check_query(query, (const check_rule[]){{"device", .kind = CHECK_STRING}, {0}}));
    TRY(check_body(r));
    TRY(session_restore(r->names[0], json_object_get(query, "device"), !missing, r->body,
                        missing ? replies_created : replies_session, r));
    blob_free(&r->body);
    return NULL;
}

fault *states_fork(request *r) {
    session *s;
    json_auto_t *body = NULL;
    TRY(sessions_with_body(r, &s, &body));
    return session_fork(s, body, replies_created, r);
}

static void send_log(void *r, link_reply *reply) { replies_state(r, reply, reply->result, "application/json"); }

fault *states_log(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    return session_log(s, send_log, r);
}
