/* The routes under /v1/files. */
#include "api/handlers.h"
#include "session/store.h"

fault *files_list(request *r) { return request_send_json(r, MHD_HTTP_OK, store_json()); }

fault *files_get(request *r) {
    const blob *file;
    TRY(store_find(r->names[0], &file));
    return request_send_blob(r, "application/octet-stream", file);
}

fault *files_put(request *r) {
    bool created;
    json_t *entry;
    TRY(store_put(r->names[0], r->body, &created, &entry));
    return request_send_json(r, created ? MHD_HTTP_CREATED : MHD_HTTP_OK, entry);
}

fault *files_delete(request *r) {
    TRY(store_delete(r->names[0]));
    return request_send_nothing(r);
}
