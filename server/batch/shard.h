/* The share of a job's runs that one process takes: run `index`, and every `count`-th after it. */
#pragma once

#include "base/fault.h"

typedef struct {
    size_t index, count;
} shard;

/* Reads "I/N". If that is NULL, the shard comes from a Slurm array or a Kubernetes indexed job, or is the whole. */
fault *shard_choose(const char *text, shard *s);
/* How many of a job's runs it takes. */
size_t shard_runs(shard s, size_t runs);
