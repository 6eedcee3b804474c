/* Encodes rasters of the kind RASTER_LIMITED as a VP8 stream, one frame for each. One thread at a time may use it. */
#pragma once

#include "base/blob.h"
#include "video/raster.h"

typedef struct vp8 vp8;

typedef struct {
    double bitrate, fps;
    unsigned cores; /* That a stream which starts with it may use. */
    double time;    /* When the picture was made, in seconds. */
    bool key;       /* Asks for a key frame. Afterwards it tells whether this is one. */
    bool sharp;     /* Asks for high quality, whatever the bitrate. Afterwards it tells whether the frame has that. */
} vp8_frame;

/* Appends a frame to `out`. If *v is NULL or has another size, it starts a stream there. */
fault *vp8_encode(vp8 **v, const raster *r, vp8_frame *frame, blob *out);
/* Frees *v, if any, and nulls it. */
void vp8_destroy(vp8 **v);
