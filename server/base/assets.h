/* Files embedded at build time: "kernels/...", "proto/..." and the built viewer as "web/...". */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path;
    const char *data; /* A NUL follows it. */
    size_t size;
} asset;

/* Written by embed.sh. It ends with a NULL path. */
extern const asset assets_all[];

/* The asset at `folder` followed by `name`, or NULL. */
const asset *assets_find(const char *folder, const char *name);
/* What follows `folder` in the asset's path, or NULL if it lies elsewhere. */
const char *assets_name_in(const asset *a, const char *folder);
