#include "session/store.h"

#include "base/check.h"
#include "base/digest.h"
#include "base/log.h"
#include "base/pool.h"
#include "session/home.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 256, MAX_TOTAL_GIB = 8 };

typedef struct {
    json_t *entry; /* {"name", "bytes", "hash"} */
    blob *file;
} stored;

typedef struct {
    pool_job base;
    stored stored;
    file_draft draft;
    char *name;
    fault *failure;
    link_callback *done;
    void *context;
} upload;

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

static int by_name(const void *a, const void *b) {
    return strverscmp(json_string_at(((const stored *)a)->entry, "name"),
                      json_string_at(((const stored *)b)->entry, "name"));
}

json_t *store_json(void) {
    qsort(files, file_count, sizeof *files, by_name);
    json_t *list = json_array();
    for (size_t i = 0; i < file_count; i++) json_array_append(list, files[i].entry);
    return json_pack("{so}", "files", list);
}

static fault *check_room(const stored *replaced, size_t size) {
    if (!replaced && file_count == MAX_FILES)
        return fault_new(FAULT_too_many, "the daemon holds at most %d files; delete one", MAX_FILES);
    for (const stored *s = files; s < files + file_count; s++) size += s == replaced ? 0 : s->file->size;
    if (size <= (size_t)MAX_TOTAL_GIB << 30) return NULL;
    return fault_new(FAULT_too_many, "the daemon holds at most %d GiB of files; delete some", MAX_TOTAL_GIB);
}

/* Any thread may call it. */
static fault *describe(const char *name, const char *path, stored *s) {
    AUTO_BLOB blob *mapped = NULL;
    TRY(blob_open(path, &s->file));
    TRY(blob_share(s->file, &mapped));
    TRY(blob_map(mapped));
    s->entry = json_pack("{sssIso}", "name", name, "bytes", (json_int_t)mapped->size, "hash",
                         digest_json(mapped->data, mapped->size));
    return NULL;
}

static fault *load(const char *name) {
    AUTO_FREE char *path = home_path("files/%s", name);
    stored s = {0};
    TRY(check_file_name(name, "name"));
    TRY(check_room(NULL, 0));
    fault *f = describe(name, path, &s);
    if (f) release(&s);
    else files[file_count++] = s;
    return f;
}

void store_load(void) { home_load_each("files", load); }

static fault *write_draft(upload *u) {
    AUTO_BLOB blob *body = u->stored.file;
    AUTO_FREE char *path = home_path("files/%s", u->name);
    u->stored.file = NULL;
    TRY(blob_map(body));
    TRY(file_start_draft(path, FILE_PRIVATE, &u->draft));
    TRY(blob_append(u->draft.blob, body->data, body->size));
    /* It must not take the place of an older file before it is whole. */
    if (file_exists(path)) TRY(file_sync(u->draft.temporary));
    return describe(u->name, u->draft.temporary, &u->stored);
}

static void write_upload(pool_job *base) { ((upload *)base)->failure = write_draft((upload *)base); }

static void on_written(pool_job *base) {
    AUTO_FREE upload *u = (upload *)base;
    stored *s = lookup(u->name);
    json_auto_t *f = u->failure ? u->failure : check_room(s, u->stored.file->size), *result = NULL;
    if (!f) f = home_publish(&u->draft);
    if (f) {
        release(&u->stored);
    } else {
        result = json_pack("{sbsO}", "created", !s, "file", u->stored.entry);
        if (s) release(s);
        *(s ? s : &files[file_count++]) = u->stored;
        log_line("file %s: stored", u->name);
    }
    file_drop_draft(&u->draft);
    free(u->name);
    u->done(u->context, &(link_reply){.error = f, .result = result});
}

fault *store_put(const char *name, const blob *file, link_callback *done, void *context) {
    blob *shared;
    TRY(check_file_name(name, "name"));
    if (!file->size) return fault_new(FAULT_bad_request, "the body is empty; send the file with curl -T");
    TRY(check_room(lookup(name), file->size));
    TRY(blob_share(file, &shared));
    upload *u = memory_new(sizeof *u);
    *u = (upload){{.run = write_upload, .done = on_written},
                  {.file = shared},
                  .name = memory_format("%s", name),
                  .done = done,
                  .context = context};
    pool_submit(&u->base);
    return NULL;
}

fault *store_delete(const char *name) {
    stored *s = lookup(name);
    if (!s) return missing(name);
    TRY(home_remove("files", name));
    release(s);
    memmove(s, s + 1, (--file_count - (size_t)(s - files)) * sizeof *s);
    log_line("file %s: deleted", name);
    return NULL;
}
