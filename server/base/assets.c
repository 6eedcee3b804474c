#include "base/assets.h"

#include <string.h>

const char *assets_name_in(const asset *a, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(a->path, folder, length) == 0 ? a->path + length : NULL;
}

const asset *assets_find(const char *folder, const char *name) {
    for (const asset *a = assets_all; a->path; a++) {
        const char *rest = assets_name_in(a, folder);
        if (rest && strcmp(rest, name) == 0) return a;
    }
    return NULL;
}
