#include "session/catalog.h"

#include "base/assets.h"
#include "base/file.h"
#include "base/log.h"
#include "model/settings.h"
#include "session/compiler.h"
#include "session/devices.h"
#include "session/home.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BUILTIN = 32, MAX_UPLOADED = 256 };

typedef struct {
    catalog_entry entry;
    link_callback *done;
    void *context;
} upload;

static catalog_entry entries[MAX_BUILTIN + MAX_UPLOADED];
static size_t entry_count, builtin_count;

fault *catalog_load(void) {
    for (const asset *a = assets_all; a->path && entry_count < MAX_BUILTIN; a++) {
        const char *file = assets_name_in(a, "kernels/models/");
        if (!file) continue;
        catalog_entry *entry = &entries[entry_count++];
        snprintf(entry->name, sizeof entry->name, "%.*s", (int)strcspn(file, "."), file);
        entry->builtin = true;
        TRY(model_parse(a->data, a->size, &entry->model));
    }
    builtin_count = entry_count;
    return NULL;
}

static catalog_entry *lookup(const char *name) {
    for (size_t i = 0; i < entry_count; i++)
        if (strcmp(entries[i].name, name) == 0) return &entries[i];
    return NULL;
}

static int by_name(const void *a, const void *b) {
    return strverscmp(((const catalog_entry *)a)->name, ((const catalog_entry *)b)->name);
}

static void enter(const catalog_entry *entry) {
    catalog_entry *replaced = lookup(entry->name);
    if (replaced) model_release(&replaced->model);
    *(replaced ? replaced : &entries[entry_count++]) = *entry;
    qsort(entries + builtin_count, entry_count - builtin_count, sizeof *entries, by_name);
}

static fault *load_uploaded(const char *name) {
    AUTO_FREE char *path = home_path("models/%s", name);
    AUTO_FREE char *file = NULL;
    AUTO_MODEL model *m = NULL;
    size_t size;
    TRY(check_name(name, "model"));
    if (entry_count == COUNT_OF(entries)) return fault_new(FAULT_too_many, "there are too many models");
    TRY(file_read(path, MODEL_MAX_BYTES, &file, &size));
    TRY(model_parse(file, size, &m));
    catalog_entry entry = {.model = model_retain(m)};
    snprintf(entry.name, sizeof entry.name, "%s", name);
    enter(&entry);
    return NULL;
}

void catalog_load_uploaded(void) { home_load_each("models", load_uploaded); }

fault *catalog_find(const char *name, const catalog_entry **entry) {
    if ((*entry = lookup(name))) return NULL;
    json_auto_t *known = json_object();
    for (size_t i = 0; i < entry_count; i++) json_object_set_new(known, entries[i].name, json_null());
    return fault_suggest(fault_new(FAULT_no_model, "there is no model \"%.80s\"", name), name, known);
}

json_t *catalog_entry_json(const catalog_entry *entry) {
    return json_pack("{sssbsOsosO?}", "name", entry->name, "builtin", entry->builtin, "header", entry->model->header,
                     "inputs", settings_input_names(entry->model->inputs), "hooks", entry->model->hooks);
}

json_t *catalog_json(void) {
    json_t *list = json_array();
    for (size_t i = 0; i < entry_count; i++) json_array_append_new(list, catalog_entry_json(&entries[i]));
    return json_pack("{so}", "models", list);
}

static fault *check_writable(const char *name) {
    const catalog_entry *entry = lookup(name);
    if (entry && entry->builtin)
        return fault_new(FAULT_builtin, "\"%s\" is built in and can't be changed; give your copy another name", name);
    if (entry || entry_count - builtin_count < MAX_UPLOADED) return NULL;
    return fault_new(FAULT_too_many, "the daemon holds at most %d uploaded models; delete one", MAX_UPLOADED);
}

static fault *save(const catalog_entry *entry) {
    AUTO_FREE char *path = home_path("models/%s", entry->name);
    AUTO_DRAFT file_draft draft = {0};
    TRY(file_start_draft(path, FILE_PRIVATE, &draft));
    TRY(blob_append(draft.blob, entry->model->file, entry->model->file_size));
    return home_publish(&draft);
}

static void on_compiled(void *context, link_reply *reply) {
    AUTO_FREE upload *u = context;
    json_auto_t *f = reply->error ? json_incref(reply->error) : check_writable(u->entry.name);
    json_auto_t *result = NULL;
    if (!f) f = save(&u->entry);
    if (f) {
        model_release(&u->entry.model);
    } else {
        bool replaced = lookup(u->entry.name);
        enter(&u->entry);
        result = json_pack("{sbso}", "created", !replaced, "model", catalog_entry_json(&u->entry));
        log_line("model %s: stored", u->entry.name);
    }
    u->done(u->context, &(link_reply){.error = f, .result = result});
}

fault *catalog_put(const char *name, blob *file, link_callback *done, void *context) {
    TRY(check_name(name, "model"));
    TRY(check_writable(name));
    AUTO_MODEL model *m = NULL;
    TRY(blob_map(file));
    TRY(model_parse(file->data, file->size, &m));
    json_t *device;
    TRY(devices_choose(NULL, &device));
    upload *u = memory_new(sizeof *u);
    fault *f = compiler_start(file, device, on_compiled, u);
    if (f) {
        free(u);
        return f;
    }
    *u = (upload){{.model = model_retain(m)}, done, context};
    snprintf(u->entry.name, sizeof u->entry.name, "%s", name);
    return NULL;
}

fault *catalog_delete(const char *name) {
    const catalog_entry *found;
    TRY(catalog_find(name, &found));
    TRY(check_writable(name));
    TRY(home_remove("models", name));
    size_t index = (size_t)(found - entries);
    model_release(&entries[index].model);
    memmove(&entries[index], &entries[index + 1], (--entry_count - index) * sizeof *entries);
    log_line("model %s: deleted", name);
    return NULL;
}
