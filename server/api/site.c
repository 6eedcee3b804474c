/* The routes about the daemon itself, and the viewer's files. */
#include "api/access.h"
#include "api/handlers.h"
#include "base/assets.h"
#include "base/version.h"
#include "session/devices.h"

#include <string.h>

static const char *type_of(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".webp", "image/webp"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0) return types[i][1];
    return "text/plain; charset=utf-8";
}

fault *site_file(request *r) {
    const char *name = r->names[0] ? r->names[0] : "index.html", *accepted = request_header(r, "Accept-Encoding");
    bool compressed = accepted && strstr(accepted, "gzip");
    const asset *file = assets_find(compressed ? "web-gzip/" : "web/", name);
    request_send_bytes(r, type_of(name), file->data, file->size);
    if (compressed) request_add_header(r, "Content-Encoding", "gzip");
    request_add_header(r, "Content-Security-Policy",
                       "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
                       "connect-src 'self' ws: wss:; frame-ancestors 'none'");
    return NULL;
}

fault *site_health(request *r) {
    return request_send_json(r, MHD_HTTP_OK, json_pack("{ssss}", "status", "ok", "version", SHOAL_VERSION));
}

fault *site_openapi(request *r) {
    const asset *spec = assets_find("proto/", "openapi.json");
    return request_send_bytes(r, "application/json", spec->data, spec->size);
}

fault *site_access(request *r) {
    json_auto_t *refusal =
        access_check(&(access_claims){.authorization = request_header(r, "Authorization")}, ACCESS_FULL);
    return request_send_json(
        r, MHD_HTTP_OK, json_pack("{ssss?}", "access", refusal ? "view" : "full", "view_token", access_view_token()));
}

fault *site_devices(request *r) { return request_send_json(r, MHD_HTTP_OK, devices_json()); }
