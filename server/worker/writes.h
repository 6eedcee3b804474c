/* The work that a recording hands to the pool. */
#pragma once

#include "formats/outputs.h"
#include "formats/table.h"
#include "video/movie.h"

/* What a recording has under way. Start with zeros, and keep it until its jobs have been collected. */
typedef struct {
    size_t bytes, jobs;
    fault *failure;   /* The first. */
    json_t *unsynced; /* The paths written since the last writes_sync, or NULL. */
} writes;

/* Keeps the first failure, and frees later ones. NULL is none. */
void writes_fail(writes *w, fault *f);
/* Has writes_sync cover this path. */
void writes_note(writes *w, const char *path);
/* These take over the parts of the table, or the raster's data. For the format "npy", the table has one part. */
void writes_table(writes *w, const char *path, json_t *output, model *m, table *t);
void writes_still(writes *w, const char *path, json_t *output, raster picture);
void writes_movie_frame(writes *w, movie *m, size_t part, raster frame);
/* Ends the open part. With `frames`, it then does movie_join. */
void writes_movie_end(writes *w, movie *m, json_t *frames);
/* Once all earlier jobs have ended, brings their files to the disk, and then calls `done` unless that is NULL. */
void writes_sync(writes *w, void (*done)(void *context), void *context);
