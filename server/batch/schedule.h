/* A job's "schedule": the changes that each run makes on its way. */
#pragma once

#include "batch/inputs.h"

typedef struct {
    uint64_t step;
    size_t place;     /* In the job's list. */
    json_t *change;   /* As a worker takes it. */
    const char *file; /* To attach, or NULL. */
} schedule_entry;

typedef struct {
    schedule_entry *entries; /* In the order in which they apply. */
    size_t count;
    json_t *sources; /* The names of the entries' model files, as keys. */
} schedule;

/* What a run has at the start. */
typedef struct {
    model *model;
    json_t *settings;
    uint64_t first_step, last_step;
} schedule_start;

/* Checks a list, which may be NULL and must outlast the schedule, and notes its files. It adds the measures of new
 * source to the keys of `measures`. Free the schedule either way. */
fault *schedule_read(json_t *list, const schedule_start *start, inputs *in, json_t *measures, schedule *s);
void schedule_free(schedule *s);
/* The change that loads a state file, with the "columns" and "up" of a job or an entry. */
json_t *schedule_state_change(json_t *keys);
/* Says where in a job a fault arose, if there is one. `place` is such as "schedule[2]". */
fault *schedule_blame(fault *f, const char *place);
