/* The report's plots. */
#pragma once

#include "batch/folder.h"

/* The runs that a report shows. */
typedef struct {
    const job *job;
    const folder *folder;
    json_t *results; /* Of all runs. */
    size_t *runs, count;
} charts_source;

/* Whether to keep the item at this index if only a share of them fits. It favours no value of any swept key. */
bool charts_keep(size_t index, double share);
/* A run's colour in CSS, which follows its value of the first key that varies. */
void charts_color(FILE *out, const job *j, size_t run);
void charts_legend(FILE *out, const charts_source *s);
/* A figure for each measure, with a curve for each run. */
void charts_over_time(FILE *out, const charts_source *s);
/* A figure for each measure and each key that varies, with a point for each run's mean. */
void charts_against_sweep(FILE *out, const charts_source *s);
