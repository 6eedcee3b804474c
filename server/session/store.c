#include "session/store.h"

#include "base/check.h"
#include "base/digest.h"
#include "base/log.h"

#include <string.h>

enum { MAX_FILES = 256, MAX_TOTAL_BYTES = 1 << 30 };

typedef struct {
    json_t *entry; /* {"name", "bytes", "hash"} */
    blob *file;
} stored;

static stored files[MAX_FILES];
static size_t file_count;

static stored *lookup(const char *name) {
    for (stored *s = files; s < files + file_count; s++)
        if (json_string_is(json_object_get(s->entry, "name"), name)) return s;
    return NULL;
}

static fault *missing(const char *name) {
    json_auto_t *known = json_object();
    for (size_t i = 0; i < file_count; i++) json_object_set(known, json_string_at(files[i].entry, "name"), json_null());
    return fault_suggest(fault_new(FAULT_no_file, "there is no file \"%.128s\"", name), name, known);
}

static void release(stored *s) {
    json_decref(s->entry);
    blob_free(&s->file);
}

fault *store_find(const char *name, const blob **file) {
    const stored *s = lookup(name);
    *file = s ? s->file : NULL;
    return s ? NULL : missing(name);
}

json_t *store_json(void) {
    json_t *list = json_array();
    for (size_t i = 0; i < file_count; i++) json_array_append(list, files[i].entry);
    return json_pack("{so}", "files", list);
}

static fault *check_room(const stored *replaced, size_t size) {
    if (!replaced && file_count == MAX_FILES)
        return fault_new(FAULT_too_many, "the daemon holds at most %d files; delete one", MAX_FILES);
    for (const stored *s = files; s < files + file_count; s++) size += s == replaced ? 0 : s->file->size;
    if (size <= MAX_TOTAL_BYTES) return NULL;
    return fault_new(FAULT_too_many, "the daemon holds at most %d MiB of files; delete some", MAX_TOTAL_BYTES >> 20);
}

fault *store_put(const char *name, blob *file, bool *created, json_t **entry) {
    stored *s = lookup(name);
    blob *kept;
    TRY(check_file_name(name, "name"));
    if (!file->size) return fault_new(FAULT_bad_request, "the body is empty; send the file with curl -T");
    TRY(check_room(s, file->size));
    TRY(blob_map(file));
    TRY(blob_share(file, &kept));
    *created = !s;
    if (s) release(s);
    else s = &files[file_count++];
    *entry = json_pack("{sssIso}", "name", name, "bytes", (json_int_t)file->size, "hash",
                       digest_json(file->data, file->size));
    *s = (stored){json_incref(*entry), kept};
    log_line("file %s: stored", name);
    return NULL;
}

fault *store_delete(const char *name) {
    stored *s = lookup(name);
    if (!s) return missing(name);
    release(s);
    memmove(s, s + 1, (--file_count - (size_t)(s - files)) * sizeof *s);
    log_line("file %s: deleted", name);
    return NULL;
}
