/* The models that the daemon knows by name: those in kernels/models, and uploaded ones. */
#pragma once

#include "model/model.h"
#include "session/link.h"

typedef struct {
    char name[65];
    model *model;
    bool builtin;
} catalog_entry;

/* The built-in ones. */
fault *catalog_load(void);
/* Those in the state folder. One takes the place of a model that a later release has built in under its name. */
void catalog_load_uploaded(void);
/* *entry lasts until the catalog changes. */
fault *catalog_find(const char *name, const catalog_entry **entry);
json_t *catalog_entry_json(const catalog_entry *entry);
json_t *catalog_json(void);
/* Has a worker compile the file, and then stores it. The reply's result is {"created", "model"}. */
fault *catalog_put(const char *name, blob *file, link_callback *done, void *context);
fault *catalog_delete(const char *name);
