#include "api/routes.h"

#include "api/handlers.h"
#include "base/assets.h"

#include <string.h>

enum { MAX_JSON_BYTES = 128 << 10, FIELD_ALLOWANCE = 16 << 20 };

static const route routes[] = {
    {"GET", "/healthz", site_health, .open = true},
    {"GET", "/openapi.json", .handle = site_openapi},
    {"GET", "/v1/devices", .handle = site_devices},
    {"GET", "/v1/models", .handle = models_list},
    {"GET", "/v1/models/*", .handle = models_get},
    {"PUT", "/v1/models/*", models_put, .body = BODY_MODEL},
    {"DELETE", "/v1/models/*", .handle = models_delete},
    {"GET", "/v1/sessions", .handle = sessions_list},
    {"POST", "/v1/sessions", .handle = sessions_create},
    {"GET", "/v1/sessions/*", .handle = sessions_get},
    {"PATCH", "/v1/sessions/*", .handle = sessions_patch},
    {"DELETE", "/v1/sessions/*", .handle = sessions_delete},
    {"GET", "/v1/sessions/*/model", .handle = sessions_get_model},
    {"GET", "/v1/sessions/*/params", .handle = sessions_get_params},
    {"PATCH", "/v1/sessions/*/params", .handle = sessions_patch_params},
    {"POST", "/v1/sessions/*/step", .handle = sessions_step},
    {"POST", "/v1/sessions/*/reset", .handle = sessions_reset},
    {"GET", "/v1/sessions/*/fields/*.npy", .handle = sessions_get_field},
    {"PUT", "/v1/sessions/*/fields/*.npy", sessions_put_field, .body = BODY_FIELD},
    {"GET", "/v1/sessions/*/stats", .handle = sessions_stats},
    {"GET", "/v1/sessions/*/stream", sessions_stream, .query = true},
    {"GET", "/", site_file, .open = true},
    {"GET", "/*", site_file, .open = true},
};

/* With `names`, it also copies out what the wildcards matched. */
static bool matches(const char *pattern, const char *path, char **names) {
    for (; *pattern; pattern++) {
        if (*pattern != '*') {
            if (*path++ != *pattern) return false;
            continue;
        }
        size_t segment = strcspn(path, "/"), suffix = strcspn(pattern + 1, "/");
        if (segment <= suffix) return false;
        if (names) *names++ = memory_format("%.*s", (int)(segment - suffix), path);
        path += segment - suffix;
    }
    return !*path;
}

static fault *set_body_limit(request *r) {
    r->body_limit = r->route->body == BODY_MODEL ? MODEL_MAX_BYTES : MAX_JSON_BYTES;
    if (r->route->body != BODY_FIELD) return NULL;
    session *s;
    const model_item *field;
    TRY(sessions_find_field(r, &s, &field));
    r->body_limit = 8 * json_whole_at(s->settings, "count") * (size_t)field->type.components + FIELD_ALLOWANCE;
    return NULL;
}

/* Ignoring it would make "step?steps=100" run one step. */
static fault *refuse_query(const request *r) {
    if (MHD_get_connection_values(r->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL) <= 0) return NULL;
    return fault_new(FAULT_bad_request, "this route takes no query; options go in a JSON body");
}

void routes_admit(request *r, const char *method, const char *path) {
    if (strcmp(method, "HEAD") == 0) method = "GET";
    char allowed[64] = "";
    for (const route *at = routes; at < routes + COUNT_OF(routes) && !r->route; at++) {
        if (!matches(at->pattern, path, NULL) || (at->handle == site_file && path[1] && !assets_find("web", path)))
            continue;
        if (strcmp(at->method, method) == 0) r->route = at;
        else
            snprintf(allowed + strlen(allowed), sizeof allowed - strlen(allowed), "%s%s", *allowed ? ", " : "",
                     at->method);
    }
    const route *found = r->route;
    access_claims claims = {
        request_header(r, "Host"), request_header(r, "Origin"), request_header(r, "Authorization"),
        found && found->query ? MHD_lookup_connection_value(r->connection, MHD_GET_ARGUMENT_KIND, "token") : NULL};
    json_auto_t *f = access_check(&claims, found && found->open         ? ACCESS_OPEN
                                           : strcmp(method, "GET") == 0 ? ACCESS_VIEW
                                                                        : ACCESS_FULL);
    if (!f && found) {
        matches(found->pattern, path, r->names);
        f = found->open || found->query ? NULL : refuse_query(r);
        if (!f) f = set_body_limit(r);
    } else if (!f) {
        f = *allowed ? fault_new(FAULT_bad_method, "%.200s takes %s, not %.20s", path, allowed, method)
                     : fault_new(FAULT_no_route, "there is no route %.200s; /openapi.json lists them", path);
    }
    if (!f) return;
    request_send_fault(r, f);
    if (r->status == MHD_HTTP_METHOD_NOT_ALLOWED) request_add_header(r, "Allow", allowed);
}
