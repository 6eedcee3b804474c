#include "api/routes.h"

#include "api/clients.h"
#include "api/handlers.h"
#include "base/assets.h"
#include "batch/job.h"
#include "formats/table.h"
#include "model/settings.h"
#include "session/store.h"

#include <string.h>
#include <sys/param.h>

enum { MAX_JSON_BYTES = 128 << 10, FIELD_ALLOWANCE = 16 << 20, FREE_IMAGE_BYTES = 256 << 20 };

static const route routes[] = {
    {"GET", "/healthz", site_health, .open = true},
    {"GET", "/metrics", .handle = metrics_get},
    {"GET", "/openapi.json", .handle = site_openapi},
    {"GET", "/v1/access", .handle = site_access},
    {"GET", "/v1/devices", .handle = site_devices},
    {"GET", "/v1/models", .handle = models_list},
    {"GET", "/v1/models/*", .handle = models_get},
    {"PUT", "/v1/models/*", models_put, .body = BODY_MODEL},
    {"DELETE", "/v1/models/*", .handle = models_delete},
    {"GET", "/v1/files", .handle = files_list},
    {"GET", "/v1/files/*", .handle = files_get},
    {"PUT", "/v1/files/*", files_put, .body = BODY_FILE},
    {"DELETE", "/v1/files/*", .handle = files_delete},
    {"GET", "/v1/sessions", .handle = sessions_list},
    {"POST", "/v1/sessions", .handle = sessions_create},
    {"GET", "/v1/sessions/*", .handle = sessions_get},
    {"PATCH", "/v1/sessions/*", .handle = sessions_patch},
    {"DELETE", "/v1/sessions/*", .handle = sessions_delete},
    {"GET", "/v1/sessions/*/model", .handle = sessions_get_model},
    {"GET", "/v1/sessions/*/source", .handle = sessions_get_source},
    {"PUT", "/v1/sessions/*/source", sessions_put_source, .body = BODY_MODEL},
    {"GET", "/v1/sessions/*/params", .handle = sessions_get_params},
    {"PATCH", "/v1/sessions/*/params", .handle = sessions_patch_params},
    {"POST", "/v1/sessions/*/step", .handle = sessions_step},
    {"POST", "/v1/sessions/*/reset", .handle = sessions_reset},
    {"POST", "/v1/sessions/*/restart", .handle = sessions_restart},
    {"GET", "/v1/sessions/*/fields/*.npy", .handle = sessions_get_field},
    {"PUT", "/v1/sessions/*/fields/*.npy", sessions_put_field, .body = BODY_FIELD},
    {"PUT", "/v1/sessions/*/fields/*.png", sessions_put_field, .body = BODY_FIELD},
    {"PUT", "/v1/sessions/*/fields/*.jpg", sessions_put_field, .body = BODY_FIELD},
    {"GET", "/v1/sessions/*/frame.png", sessions_png, .query = true},
    {"GET", "/v1/sessions/*/frame.jpg", sessions_jpeg, .query = true},
    {"GET", "/v1/sessions/*/mesh", .handle = sessions_mesh},
    {"GET", "/v1/sessions/*/texture.png", .handle = sessions_texture},
    {"GET", "/v1/sessions/*/stats", .handle = sessions_stats},
    {"GET", "/v1/sessions/*/stream", sessions_stream, .query = true, .query_token = true},
    {"GET", "/v1/sessions/*/state.npz", states_get, .query = true},
    {"GET", "/v1/sessions/*/state.ply", states_get, .query = true},
    {"GET", "/v1/sessions/*/state.csv", states_get, .query = true},
    {"GET", "/v1/sessions/*/state.vtp", states_get, .query = true},
    {"PUT", "/v1/sessions/*/state.npz", states_put, .body = BODY_STATE, .query = true},
    {"PUT", "/v1/sessions/*/state.npy", states_put, .body = BODY_STATE, .query = true},
    {"PUT", "/v1/sessions/*/state.ply", states_put, .body = BODY_STATE, .query = true},
    {"PUT", "/v1/sessions/*/state.csv", states_put, .body = BODY_STATE, .query = true},
    {"GET", "/v1/sessions/*/checkpoint", .handle = states_get_checkpoint},
    {"PUT", "/v1/sessions/*/checkpoint", states_put_checkpoint, .body = BODY_STATE, .query = true},
    {"POST", "/v1/sessions/*/fork", .handle = states_fork},
    {"GET", "/v1/sessions/*/log", .handle = states_log},
    {"GET", "/v1/sessions/*/recording", .handle = recordings_show},
    {"PUT", "/v1/sessions/*/recording", .handle = recordings_start},
    {"DELETE", "/v1/sessions/*/recording", .handle = recordings_end},
    {"GET", "/v1/recordings", .handle = recordings_list},
    {"GET", "/v1/recordings/*", .handle = recordings_get},
    {"DELETE", "/v1/recordings/*", .handle = recordings_delete},
    {"GET", "/v1/recordings/*/files/*", .handle = recordings_get_file},
    {"GET", "/v1/jobs", .handle = jobs_list},
    {"POST", "/v1/jobs", jobs_submit, .body = BODY_JOB},
    {"GET", "/v1/jobs/*", .handle = jobs_get},
    {"DELETE", "/v1/jobs/*", .handle = jobs_delete},
    {"GET", "/v1/jobs/*/files", .handle = jobs_list_files},
    {"GET", "/v1/jobs/*/files/**", .handle = jobs_get_file},
    {"POST", "/v1/jobs/*/open", .handle = jobs_open},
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
        bool takes_rest = pattern[1] == '*';
        pattern += takes_rest;
        size_t segment = strcspn(path, takes_rest ? "" : "/"), suffix = strcspn(pattern + 1, "/");
        if (segment <= suffix) return false;
        if (names) *names++ = memory_format("%.*s", (int)(segment - suffix), path);
        path += segment - suffix;
    }
    return !*path;
}

static size_t elements_of(const session *s, const model_item *field) {
    if (field->kind == ITEM_FIELD) return json_whole_at(s->settings, "count");
    if (field->kind == ITEM_ARRAY) return (size_t)field->type.length;
    uint32_t size[3] = {field->image.size[0], field->image.size[1], MAX(field->image.size[2], 1)};
    if (!size[0]) settings_size(s->settings, size);
    return (size_t)size[0] * size[1] * size[2];
}

static fault *set_body_limit(request *r) {
    static const size_t limits[] = {
        [BODY_JSON] = MAX_JSON_BYTES,   [BODY_MODEL] = MODEL_MAX_BYTES, [BODY_FILE] = STORE_MAX_FILE_BYTES,
        [BODY_FIELD] = FIELD_ALLOWANCE, [BODY_STATE] = TABLE_MAX_BYTES, [BODY_JOB] = JOB_MAX_BYTES};
    r->body_limit = limits[r->route->body];
    session *s;
    if (r->route->handle == states_put) return session_find(r->names[0], &s);
    if (r->route->body != BODY_FIELD) return NULL;
    const model_item *field;
    TRY(sessions_find_field(r, &s, &field));
    r->body_limit += 8 * elements_of(s, field) * (size_t)field->type.components;
    if (field->kind == ITEM_IMAGE && !field->image.writes) r->body_limit = MAX(r->body_limit, FREE_IMAGE_BYTES);
    return NULL;
}

/* Ignoring it would make "step?steps=100" run one step. */
static fault *refuse_query(const request *r) {
    if (MHD_get_connection_values(r->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL) <= 0) return NULL;
    return fault_new(FAULT_bad_request, "this route takes no query; options go in a JSON body");
}

/* If no route has both the path and the method, `allowed` lists the methods that the path has. */
static const route *find_route(const char *method, const char *path, char *allowed, size_t size) {
    for (const route *at = routes; at < routes + COUNT_OF(routes); at++) {
        if (!matches(at->pattern, path, NULL) || (at->handle == site_file && path[1] && !assets_find("web", path)))
            continue;
        if (strcmp(at->method, method) == 0) return at;
        snprintf(allowed + strlen(allowed), size - strlen(allowed), "%s%s", *allowed ? ", " : "", at->method);
    }
    return NULL;
}

static fault *check_access(const request *r, const char *method) {
    access_claims claims = {request_header(r, "Host"), request_header(r, "Origin"), request_header(r, "Authorization"),
                            NULL};
    if (r->route && r->route->query_token)
        claims.query_token = MHD_lookup_connection_value(r->connection, MHD_GET_ARGUMENT_KIND, "token");
    if (r->route && r->route->open) return access_check(&claims, ACCESS_OPEN);
    return access_check(&claims, strcmp(method, "GET") == 0 ? ACCESS_VIEW : ACCESS_FULL);
}

static fault *admit(request *r, const char *method, const char *path, const char *allowed) {
    TRY(check_access(r, method));
    if (!r->route || !r->route->open) clients_trust(r);
    if (!r->route && *allowed) return fault_new(FAULT_bad_method, "%.200s takes %s, not %.20s", path, allowed, method);
    if (!r->route) return fault_new(FAULT_no_route, "there is no route %.200s; /openapi.json lists them", path);
    matches(r->route->pattern, path, r->names);
    if (!r->route->open && !r->route->query) TRY(refuse_query(r));
    TRY(set_body_limit(r));
    r->body_limit = MIN(r->body_limit, clients_memory);
    return r->route->body == BODY_JSON ? NULL : blob_create(&r->body);
}

void routes_admit(request *r, const char *method, const char *path) {
    if (strcmp(method, "HEAD") == 0) method = "GET";
    char allowed[64] = "";
    r->route = find_route(method, path, allowed, sizeof allowed);
    json_auto_t *f = admit(r, method, path, allowed);
    if (!f) return;
    request_send_fault(r, f);
    if (r->status == MHD_HTTP_METHOD_NOT_ALLOWED) request_add_header(r, "Allow", allowed);
}
