/* Video files, through the ffmpeg program. A movie is written in parts, so that an interrupted run loses only the last.
 * Any one thread at a time may use a movie, and these calls block. */
#pragma once

#include "base/file.h"
#include "video/raster.h"

#include <sys/types.h>

/* Set the first five, and zero the rest. */
typedef struct {
    const char *folder, *name;
    const char *format; /* "mp4" or "webm". */
    double fps;
    int quality;   /* 1 to 100. */
    pid_t encoder; /* 0 unless a part is open. */
    int input;
    file_draft draft;
    blob *messages;
} movie;

/* Adds a RASTER_LIMITED frame to the open part, or else starts the part of this number. All frames have one size. */
fault *movie_add(movie *m, size_t part, const raster *frame);
/* Completes the open part, if there is one. */
fault *movie_end_part(movie *m);
bool movie_has_part(const movie *m, size_t part);
/* Makes NAME.FORMAT of the parts, whose frame counts are listed, and removes them. */
fault *movie_join(movie *m, json_t *frames);
