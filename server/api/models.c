/* The routes under /v1/models. */
#include "api/handlers.h"
#include "api/replies.h"
#include "session/catalog.h"

fault *models_list(request *r) { return request_send_json(r, MHD_HTTP_OK, catalog_json()); }

fault *models_get(request *r) {
    const catalog_entry *entry;
    TRY(catalog_find(r->names[0], &entry));
    return request_send_bytes(r, "text/plain; charset=utf-8", entry->model->file, entry->model->file_size);
}

static void on_stored(void *r, link_reply *reply) { replies_stored(r, reply, "model"); }

fault *models_put(request *r) { return catalog_put(r->names[0], r->body, on_stored, r); }

fault *models_delete(request *r) {
    TRY(catalog_delete(r->names[0]));
    return request_send_nothing(r);
}
