/* A session's .../recording, and the routes under /v1/recordings. */
#include "api/downloads.h"
#include "api/handlers.h"
#include "api/replies.h"
#include "base/file.h"
#include "session/home.h"
#include "session/record.h"

#include <stdlib.h>
#include <string.h>

static json_t *recording_json(const char *id, bool with_files) {
    AUTO_FREE char *folder = record_folder(id);
    return json_pack("{ssso?sbso*}", "id", id, "folder", json_string(folder), "active", session_any_records(id),
                     "files", with_files ? downloads_list(folder) : NULL);
}

static fault *find_folder(const char *id, char **folder) {
    size_t digits = strspn(id, "0123456789");
    json_auto_t *malformed = check_name(digits && id[digits] == '-' ? id + digits + 1 : "", "id");
    *folder = record_folder(id);
    return !malformed && file_exists(*folder) ? NULL
                                              : fault_new(FAULT_no_recording, "there is no recording \"%.128s\"", id);
}

static void send_started(void *r, link_reply *reply) {
    if (!replies_refused(r, reply))
        request_send_json(r, MHD_HTTP_CREATED, recording_json(json_string_at(reply->result, "recording"), true));
}

fault *recordings_start(request *r) {
    session *s;
    json_auto_t *body = NULL;
    TRY(sessions_with_body(r, &s, &body));
    return session_start_recording(s, body, send_started, r);
}

fault *recordings_show(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    TRY(session_check_recording(s));
    return request_send_json(r, MHD_HTTP_OK, recording_json(json_string_at(s->recording, "id"), true));
}

static void send_ended(void *context, link_reply *reply) {
    request *r = context;
    if (!replies_refused(r, reply)) request_send_json(r, MHD_HTTP_OK, recording_json(r->names[1], true));
}

fault *recordings_end(request *r) {
    session *s;
    TRY(session_find(r->names[0], &s));
    TRY(session_check_recording(s));
    r->names[1] = memory_format("%s", json_string_at(s->recording, "id"));
    return session_end_recording(s, send_ended, r);
}

static void list_of(const char *name, json_t *list) {
    AUTO_FREE char *folder = home_path("recordings/%s", name);
    json_auto_t *numbers = file_list(folder);
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        AUTO_FREE char *id = memory_format("%s-%s", json_string_value(json_array_get(numbers, i)), name);
        json_array_append_new(list, recording_json(id, false));
    }
}

fault *recordings_list(request *r) {
    AUTO_FREE char *folder = home_path("recordings");
    json_auto_t *names = file_list(folder);
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) list_of(json_string_value(json_array_get(names, i)), list);
    return request_send_json(r, MHD_HTTP_OK, json_pack("{so}", "recordings", list));
}

fault *recordings_get(request *r) {
    AUTO_FREE char *folder = NULL;
    TRY(find_folder(r->names[0], &folder));
    return request_send_json(r, MHD_HTTP_OK, recording_json(r->names[0], true));
}

fault *recordings_get_file(request *r) {
    AUTO_FREE char *folder = NULL;
    TRY(find_folder(r->names[0], &folder));
    return downloads_send(r, folder, r->names[1]);
}

fault *recordings_delete(request *r) {
    AUTO_FREE char *folder = NULL;
    TRY(find_folder(r->names[0], &folder));
    if (session_any_records(r->names[0]))
        return fault_new(FAULT_busy, "the recording is under way; end it with DELETE on its session's .../recording");
    TRY(home_discard(folder));
    session_tidy_recordings(strchr(r->names[0], '-') + 1);
    return request_send_nothing(r);
}
