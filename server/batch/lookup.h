/* Finds the file that a name in a job stands for. */
#pragma once

#include "base/blob.h"

typedef struct {
    char *folder; /* The job file's. */
    /* For a daemon's job, a folder with "models" and "files". The job can then name nothing else, and keeps a hard link
     * to each one that it names. */
    const char *uploads;
    json_t *attachments; /* Or NULL. */
} lookup;

fault *lookup_check_attachments(json_t *attachments);
/* An attachment, or else an upload or a path. */
fault *lookup_open(const lookup *in, const char *name, blob **file);
/* The job's "model": an attachment, an upload, a built-in model, or else a path. */
fault *lookup_model(const lookup *in, const char *name, blob **file);
