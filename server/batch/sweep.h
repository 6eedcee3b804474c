/* A job's "sweep": the values that each run gets. */
#pragma once

#include "model/model.h"

enum { SWEEP_MAX_KEYS = 16, SWEEP_MAX_RUNS = 100000 };

typedef struct {
    const char *name; /* Such as "seed" or "params.radius". */
    json_t *values;
    size_t stride; /* The value changes every this many runs. */
    bool sampled, logarithmic;
} sweep_key;

typedef struct {
    sweep_key keys[SWEEP_MAX_KEYS];
    int count;
    size_t runs;
} sweep;

/* Checks the keys and lists their values, but doesn't check those. `spec` may be NULL, and must outlast the sweep. */
fault *sweep_read(json_t *spec, const model *m, sweep *s);
void sweep_free(sweep *s);
size_t sweep_index(const sweep_key *key, size_t run);
/* Borrowed. */
json_t *sweep_value(const sweep_key *key, size_t run);
/* Puts a run's values into a job's keys. It copies the objects there before it changes them. */
void sweep_apply(const sweep *s, size_t run, json_t *keys);
/* Whether settings, such as a change, give a value to something that the key varies. */
bool sweep_is_set_by(const sweep_key *key, json_t *settings);
