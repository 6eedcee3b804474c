/* The uploaded files, which models' images and views name. The daemon never looks inside them. */
#pragma once

#include "session/link.h"

#define STORE_MAX_FILE_BYTES ((size_t)2 << 30)

/* Lists those in the state folder. */
void store_load(void);

/* *file lasts until the store changes. */
fault *store_find(const char *name, const blob **file);
json_t *store_json(void);
/* Calls `done` later, unless it returns a fault. The result is {"created", "file"}, with its entry in the list. */
fault *store_put(const char *name, const blob *file, link_callback *done, void *context);
fault *store_delete(const char *name);
