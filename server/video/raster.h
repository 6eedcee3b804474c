/* A picture in host memory, on its way from the device to an encoder. Its top row comes first. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    RASTER_RGBX,    /* One plane, of four bytes a pixel. */
    RASTER_FULL,    /* Planes of Y, Cb and Cr in 4:2:0, with the BT.601 matrix and values from 0 to 255. */
    RASTER_LIMITED, /* The same, with Y from 16 to 235 and chroma from 16 to 240. */
} raster_kind;

typedef struct {
    raster_kind kind;
    uint32_t width, height;
    uint8_t *data;
} raster;

typedef struct {
    size_t offset, stride;
} raster_plane;

/* The planes follow each other, so that the offset of "plane" 3 is the size of the whole. In 4:2:0, the last column and
 * row are repeated to fill blocks of 8 x 2 pixels. */
static inline raster_plane raster_plane_of(const raster *r, int plane) {
    if (r->kind == RASTER_RGBX) return (raster_plane){plane ? (size_t)4 * r->width * r->height : 0, 4UL * r->width};
    size_t stride = (r->width + 7UL) & ~7UL, luma = stride * ((r->height + 1UL) & ~1UL);
    return plane ? (raster_plane){luma + luma / 4 * (size_t)(plane - 1), stride / 2} : (raster_plane){0, stride};
}

static inline size_t raster_bytes(const raster *r) { return raster_plane_of(r, 3).offset; }
