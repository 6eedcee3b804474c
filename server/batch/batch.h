/* Runs a job, or a shard of it, on all the workers that it is given. */
#pragma once

#include "batch/job.h"
#include "batch/progress.h"
#include "batch/shard.h"

enum { BATCH_MAX_WORKERS = 256 };

typedef struct {
    const char *out;
    shard shard;
    json_t *device;            /* As a session's "device"; NULL or "gpu" for all GPUs. */
    size_t workers;            /* 0 chooses by the size of the runs. */
    double checkpoint_seconds; /* NAN chooses by their cost. */
    const int *stop;           /* The event loop sets it when the runs should be put aside. */
} batch_desc;

/* Compiles the job's code and loads its first starting state. Call devices_load first. */
fault *batch_check(job *j, const batch_desc *desc);
/* Checks likewise, and then runs what is left to do. A run that fails is no fault, and counts in *outcome. */
fault *batch_run(job *j, const batch_desc *desc, progress *outcome);
