/* What the runs of a job have measured, and the table of it. */
#pragma once

#include "batch/folder.h"

/* The mean of each measure over a run's samples from the step `from` on. */
fault *results_average(const job *j, const folder *f, size_t run, double from, json_t **means);
/* A list with each run's folder_read_result, or null. */
json_t *results_collect(const job *j, const folder *f);
/* Writes a row for each run that has ended. */
fault *results_write(const job *j, const folder *f, json_t *results);
