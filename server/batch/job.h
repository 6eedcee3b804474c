/* A job file, read and checked. docs/batch.md defines it. */
#pragma once

#include "batch/schedule.h"
#include "batch/sweep.h"

enum { JOB_MAX_BYTES = 1 << 30 };

typedef struct {
    json_t *document;
    inputs inputs;
    model *model;
    json_t *model_name;
    json_t *restored; /* The settings in the "checkpoint" that it starts from, or NULL. */
    uint64_t first_step;
    sweep sweep;
    schedule schedule;
    json_t *outputs;
    json_t *measures; /* The names of all that a run may have. */
    json_t *identity; /* A hash of all that decides its output. */
} job;

/* What one run starts with. */
typedef struct {
    json_t *keys;     /* The job's, with the swept values. */
    json_t *change;   /* Those of them that are settings. */
    json_t *settings; /* All of them. */
} job_run;

#define AUTO_JOB __attribute__((cleanup(job_free)))
#define AUTO_RUN __attribute__((cleanup(job_free_run)))

/* Start with zeros, and free the job either way. lookup.h explains `uploads`. For a "checkpoint" it waits for a worker,
 * in the event loop. */
fault *job_read(const char *path, const char *uploads, job *j);
void job_free(job *j);
/* The job's keys with a run's swept values. */
json_t *job_keys(const job *j, size_t run);
/* Start with zeros, and free the run either way. */
fault *job_make_run(job *j, size_t index, bool software, job_run *run);
void job_free_run(job_run *run);
/* The particles or pixels of a run with these keys, as far as the job tells. */
double job_size(const job *j, json_t *keys);
/* {"name", "model"} */
json_t *job_title(const job *j);
/* Whether a run with these keys ignores their "count". */
bool job_state_sets_count(const job *j, json_t *keys);
