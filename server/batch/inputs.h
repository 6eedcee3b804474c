/* The files that a job names: each is hashed once, and must not change after that. */
#pragma once

#include "batch/lookup.h"
#include "model/model.h"

typedef struct {
    lookup lookup;
    json_t *hashes;  /* By name, of each file that has been noted. */
    json_t *stamps;  /* By name, the size and time that a file had then. */
    json_t *aliases; /* The name that each alias stands for. */
} inputs;

/* `attachments` may be NULL. Free `in` either way. */
fault *inputs_start(inputs *in, const char *job_path, const char *uploads, json_t *attachments);
void inputs_free(inputs *in);
/* Checks that a file can be read, and adds its hash. */
fault *inputs_note(inputs *in, const char *name);
/* Notes those that fill a model's MODEL_FILES, as far as they exist: only a worker can tell whether the rest matter. */
void inputs_note_slots(inputs *in, const model *m, json_t *settings);
bool inputs_has(const inputs *in, const char *name);
/* Notes a file, and gives a name for it that a session's "files" accept, although its own may be a path. */
fault *inputs_alias(inputs *in, const char *name, json_t **alias);
/* Opens a noted file or an alias. It refuses a file that has changed since. */
fault *inputs_open(const inputs *in, const char *name, blob **file);
/* Reads the job's "model". Release *m either way. */
fault *inputs_model(const inputs *in, const char *name, model **m);
/* Reads a noted file as a model. */
fault *inputs_source(const inputs *in, const char *name, model **m);
/* Puts the file's name before a model's fault, if there is one. */
fault *inputs_blame(fault *f, const char *name);
