#include "session/record.h"

#include "base/json.h"
#include "session/home.h"

#include <string.h>

bool record_starts_run(json_t *record) {
    return json_object_get(record, "create") || json_object_get(record, "restore");
}

char *record_folder(const char *id) {
    const char *dash = strchrnul(id, '-');
    return home_path("recordings/%s/%.*s", dash + (*dash == '-'), (int)(dash - id), id);
}

/* Takes over the request. */
static void add(json_t *requests, json_t *request, const journal *j, json_t *hash) {
    AUTO_FREE char *path = hash ? journal_file_path(j, json_string_value(hash)) : NULL;
    if (path) json_object_set_new(request, "path", json_string_nocheck(path));
    json_array_append_new(requests, request);
}

static void add_change(json_t *requests, json_t *change, const journal *j, json_t *hash) {
    add(requests, json_pack("{ssso}", "op", "change", "change", change), j, hash);
}

static void add_start(const journal *j, json_t *record, json_t *device, json_t *requests) {
    json_t *create = json_object_get(record, "create"), *state = json_object_get(record, "state");
    json_t *request =
        json_pack("{sssO}", "op", create ? "create" : "restore", "egl_index", json_object_get(device, "egl_index"));
    if (create) {
        json_t *settings = json_copy(json_object_get(create, "settings"));
        json_object_set_new(settings, "paused", json_true());
        json_object_update_new(request,
                               json_pack("{sOso}", "model", json_object_get(create, "model"), "settings", settings));
    } else {
        json_object_set_new(request, "in_place", json_true());
    }
    add(requests, request, j, json_object_get(record, "file"));
    if (state) add_change(requests, json_pack("{sO}", "state", json_object_get(create, "state")), j, state);
}

void record_requests(const journal *j, json_t *record, json_t *device, bool live, json_t *requests) {
    json_t *change = json_object_get(record, "change"), *recording = json_object_get(record, "record"), *slot;
    const char *name;
    json_object_foreach(json_object_get(record, "slots"), name, slot) {
        add(requests, json_pack("{sssOss}", "op", "file", "slot", slot, "name", name), j,
            json_object_get(json_object_get(record, "files"), name));
    }
    if (record_starts_run(record)) add_start(j, record, device, requests);
    if (live && json_object_get(record, "run")) add(requests, json_pack("{ss}", "op", "run"), j, NULL);
    if (change) {
        change = json_copy(change);
        if (!live) json_object_del(change, "paused");
        add_change(requests, change, j, json_object_get(record, "file"));
    }
    if (recording) {
        AUTO_FREE char *folder = record_folder(json_string_at(recording, "id"));
        json_t *request = json_pack("{ssso}", "op", "record", "folder", json_string_nocheck(folder));
        json_object_update(request, recording);
        json_object_del(request, "id");
        add(requests, request, j, NULL);
    }
    if (json_object_get(record, "finish")) add(requests, json_pack("{ss}", "op", "finish"), j, NULL);
}
