/* The routes under /v1/files. */
#include "api/handlers.h"
#include "api/replies.h"
#include "session/store.h"

fault *files_list(request *r) { return request_send_json(r, MHD_HTTP_OK, store_json()); }

fault *files_get(request *r) {
    const blob *file;
    TRY(store_find(r->names[0], &file));
    return request_send_blob(r, "application/octet-stream", file);
}

static void on_stored(void *r, link_reply *reply) { replies_stored(r, reply, "file"); }

fault *files_put(request *r) { return store_put(r->names[0], r->body, on_stored, r); }

fault *files_delete(request *r) {
    TRY(store_delete(r->names[0]));
    return request_send_nothing(r);
}
