#include "api/replies.h"

#include "api/access.h"
#include "base/json.h"
#include "base/shell.h"

#include <inttypes.h>

fault *replies_advise(const request *r, fault *f) {
    if (fault_code_of(f) != FAULT_no_file || !json_object_get(f, "files")) return f;
    const char *host = request_header(r, "Host");
    json_t *files = json_object_get(f, "files");
    fault_with(f, "message",
               json_sprintf("%s; upload %s with: %s", fault_message(f), json_array_size(files) > 1 ? "them" : "it",
                            access_curl()));
    for (size_t i = 0; i < json_array_size(files) && json_is_string(json_array_get(files, i)); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        AUTO_FREE char *url = memory_format("http://%s/v1/files/%s", host ? host : "localhost", name);
        AUTO_FREE char *from = shell_word(name);
        AUTO_FREE char *to = shell_word(url);
        fault_with(f, "message", json_sprintf("%s -T %s %s", fault_message(f), from, to));
    }
    return f;
}

bool replies_refused(request *r, const link_reply *reply) {
    if (reply->error) request_send_fault(r, replies_advise(r, reply->error));
    return reply->error != NULL;
}

void replies_created(void *r, link_reply *reply) {
    if (replies_refused(r, reply)) return;
    request_send_json(r, MHD_HTTP_CREATED, json_incref(reply->result));
    /* It is relative, for a proxy's sub-path. */
    AUTO_FREE char *location =
        memory_format("%ssessions/%s", ((request *)r)->names[0] ? "../../" : "", json_string_at(reply->result, "name"));
    request_add_header(r, "Location", location);
}

void replies_session(void *r, link_reply *reply) {
    if (!replies_refused(r, reply)) request_send_json(r, MHD_HTTP_OK, json_incref(reply->result));
}

void replies_state(request *r, const link_reply *reply, json_t *shown, const char *media) {
    if (replies_refused(r, reply)) return;
    request_send_blob(r, media, reply->attached);
    AUTO_FREE char *step = memory_format("%" PRIu64, json_whole_at(shown, "step"));
    request_add_header(r, "Shoal-Step", step);
}

void replies_file(void *r, link_reply *reply) { replies_state(r, reply, reply->result, "application/octet-stream"); }

void replies_nothing(void *r, link_reply *reply) {
    if (!replies_refused(r, reply)) request_send_nothing(r);
}

void replies_stored(request *r, const link_reply *reply, const char *key) {
    if (replies_refused(r, reply)) return;
    request_send_json(r, json_is_true(json_object_get(reply->result, "created")) ? MHD_HTTP_CREATED : MHD_HTTP_OK,
                      json_incref(json_object_get(reply->result, key)));
}
