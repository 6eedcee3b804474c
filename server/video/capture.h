/* Scales a texture and converts its colours on the device, and brings the result to the host. */
#pragma once

#include "gpu/gl.h"
#include "model/model.h"
#include "video/raster.h"

/* Start with zeros. What it compiles and allocates lasts as long as the context. */
typedef struct {
    GLuint scale, planes; /* Programs. */
    GLuint pixels, samples;
    size_t band_bytes; /* Of each of those two buffers. */
    gl_readback readback;
    gl_fence fence;
} capture;

/* Queues the work for a raster of this kind and size. The texture has display values, with y up, and is the
 * model's `image` unless that is NULL. Unless this fails, call capture_finish next. */
fault *capture_start(capture *c, GLuint texture, const model_item *image, const raster *r);
/* Waits for that work alone, and fills r->data, which the caller frees. */
fault *capture_finish(capture *c, raster *r);
