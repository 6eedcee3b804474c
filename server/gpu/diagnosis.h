/* Why a GPU that the machine has is not among the usable devices. It makes no context. */
#pragma once

#include <jansson.h>

typedef struct {
    const char *root; /* Goes before each absolute path. */
    /* Why a shared library can't be loaded, or NULL if it can. */
    const char *(*load_error)(const char *name);
    /* The errno of opening a device node, or 0. */
    int (*open_error)(const char *path);
} diagnosis_machine;

extern const diagnosis_machine diagnosis_this_machine;

/* A list of sentences, each with something that is missing and its remedy. It is empty if `devices`, as GET /v1/devices
 * lists them, has every make of GPU that the machine has. */
json_t *diagnosis_make(json_t *devices, const diagnosis_machine *machine);
