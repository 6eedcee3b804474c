#include "video/capture.h"

#include "base/assets.h"
#include "gpu/device.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The shaders repeat these. */
enum { GROUP = 256, SOURCE_UNIT = 24, PIXELS_BINDING = 30, SAMPLES_BINDING = 31 };
/* A picture goes through in bands of about this many pixels, which bounds the buffers and the dispatches. */
enum { BAND_PIXELS = 1 << 22 };

static fault *use(GLuint *program, const char *name) {
    AUTO_FREE char *log = NULL;
    if (!*program) *program = gl_program(assets_find("kernels/video/", name)->data, &log);
    if (!*program) return fault_new(FAULT_internal, "%s doesn't compile: %s", name, log);
    glUseProgram(*program);
    return NULL;
}

static fault *reserve(capture *c, size_t band_bytes) {
    if (c->band_bytes >= band_bytes) return NULL;
    glDeleteBuffers(2, (const GLuint[]){c->pixels, c->samples});
    c->pixels = gl_buffer(band_bytes);
    c->samples = gl_buffer(band_bytes);
    c->band_bytes = 0;
    TRY(device_check());
    c->band_bytes = band_bytes;
    return NULL;
}

static void dispatch(size_t threads) {
    glDispatchCompute((GLuint)howmany(threads, GROUP), 1, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

/* `band` is the part of the raster from `row` on, which is even. */
static fault *convert(capture *c, const model_item *image, const raster *r, const raster *band, uint32_t row) {
    TRY(use(&c->scale, "scale.comp"));
    glUniform2ui(0, r->width, r->height);
    glUniform2ui(1, row, band->height);
    glUniform1i(2, image && image->type.components == 1);
    glUniform1i(3, image && image->image.sampler.filter == FILTER_NEAREST);
    dispatch((size_t)band->width * band->height);
    if (r->kind != RASTER_RGBX) {
        TRY(use(&c->planes, "planes.comp"));
        glUniform2ui(0, band->width, band->height);
        glUniform1i(1, r->kind == RASTER_LIMITED);
        dispatch(raster_plane_of(band, 1).offset / 16);
    }
    for (int plane = 0; plane < (r->kind == RASTER_RGBX ? 1 : 3); plane++) {
        raster_plane from = raster_plane_of(band, plane), to = raster_plane_of(r, plane);
        glCopyNamedBufferSubData(r->kind == RASTER_RGBX ? c->pixels : c->samples, c->readback.buffer,
                                 (GLintptr)from.offset, (GLintptr)(to.offset + to.stride * (plane ? row / 2 : row)),
                                 (GLsizeiptr)(raster_plane_of(band, plane + 1).offset - from.offset));
    }
    return NULL;
}

fault *capture_start(capture *c, GLuint texture, const model_item *image, const raster *r) {
    uint32_t rows = MIN(BAND_PIXELS / r->width, r->height + 1) & ~1U;
    TRY(gl_readback_reserve(&c->readback, raster_bytes(r)));
    TRY(reserve(c, 4 * roundup((size_t)r->width, 8UL) * rows));
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    glBindTextureUnit(SOURCE_UNIT, texture);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, PIXELS_BINDING, c->pixels);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SAMPLES_BINDING, c->samples);
    for (uint32_t row = 0; row < r->height; row += rows)
        TRY(convert(c, image, r, &(raster){.kind = r->kind, r->width, MIN(rows, r->height - row)}, row));
    c->fence = gl_fence_new();
    return NULL;
}

fault *capture_finish(capture *c, raster *r) {
    gl_fence_wait(&c->fence);
    TRY(device_check());
    r->data = memcpy(memory_checked(malloc(raster_bytes(r))), c->readback.data, raster_bytes(r));
    return NULL;
}
