#include "api/request.h"

#include "api/clients.h"
#include "api/metrics.h"
#include "base/json.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool resumed;

const char *request_header(const request *r, const char *name) {
    return MHD_lookup_connection_value(r->connection, MHD_HEADER_KIND, name);
}

int request_socket(const request *r) {
    return MHD_get_connection_info(r->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

fault *request_json(request *r, json_t **value) {
    if (!r->received) {
        *value = json_object();
        return NULL;
    }
    TRY(blob_map(r->body));
    return json_parse_document(r->body->data, r->body->size, value);
}

static enum MHD_Result add_option(void *query, enum MHD_ValueKind kind, const char *key, const char *value) {
    return !json_object_get(query, key) && json_object_set_new(query, key, json_string(value ? value : "")) == 0
               ? MHD_YES
               : MHD_NO;
}

fault *request_query(const request *r, json_t **query) {
    *query = json_object();
    int seen = MHD_get_connection_values(r->connection, MHD_GET_ARGUMENT_KIND, add_option, *query);
    return (size_t)seen == json_object_size(*query)
               ? NULL
               : fault_new(FAULT_bad_request, "the query repeats an option, or is not UTF-8");
}

void request_add_header(request *r, const char *name, const char *value) {
    MHD_add_response_header(r->response, name, value);
}

static fault *answer(request *r, unsigned status, const char *type, struct MHD_Response *response) {
    metrics_count_answer(status);
    r->status = status;
    r->response = memory_checked(response);
    if (type) request_add_header(r, "Content-Type", type);
    request_add_header(r, "Cache-Control", "no-store");
    request_add_header(r, "X-Content-Type-Options", "nosniff");
    if (r->suspended) {
        r->suspended = false;
        resumed = true;
        MHD_resume_connection(r->connection);
    }
    return NULL;
}

fault *request_send_json(request *r, unsigned status, json_t *body) {
    char *text = json_text(body, true);
    json_decref(body);
    return answer(r, status, "application/json",
                  MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE));
}

fault *request_send_bytes(request *r, const char *type, const char *data, size_t size) {
    return answer(r, MHD_HTTP_OK, type, MHD_create_response_from_buffer(size, (void *)data, MHD_RESPMEM_MUST_COPY));
}

static fault *answer_blob(request *r, const char *type, const blob *body) {
    struct stat status;
    bool found = body && fstat(body->fd, &status) == 0;
    if (found && blob_is_in_memory(body)) TRY(clients_hold(r, (size_t)status.st_size));
    int fd = found ? fcntl(body->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0) return fault_new(FAULT_overloaded, "the answer could not be opened");
    return answer(r, MHD_HTTP_OK, type, MHD_create_response_from_fd64((uint64_t)status.st_size, fd));
}

fault *request_send_blob(request *r, const char *type, const blob *body) {
    json_auto_t *f = answer_blob(r, type, body);
    if (f) request_send_fault(r, f);
    return NULL;
}

fault *request_send_nothing(request *r) {
    return answer(r, MHD_HTTP_NO_CONTENT, NULL, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

void request_send_fault(request *r, fault *f) {
    request_send_json(r, fault_status(f), json_pack("{sO}", "error", f));
    if (r->status == MHD_HTTP_UNAUTHORIZED) request_add_header(r, "WWW-Authenticate", "Bearer");
    if (r->status == MHD_HTTP_UPGRADE_REQUIRED) request_add_header(r, "Upgrade", "websocket");
}

bool request_take_resumed(void) {
    bool any = resumed;
    resumed = false;
    return any;
}
