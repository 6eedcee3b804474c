/* The uploaded files, which models' images and views name. The daemon never looks inside them. */
#pragma once

#include "base/blob.h"

enum { STORE_MAX_FILE_BYTES = 256 << 20 };

/* *file lasts until the store changes. */
fault *store_find(const char *name, const blob **file);
json_t *store_json(void);
/* Keeps the file, and gives its entry in the list. */
fault *store_put(const char *name, blob *file, bool *created, json_t **entry);
fault *store_delete(const char *name);
