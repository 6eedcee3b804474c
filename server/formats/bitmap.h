/* Reads PNG and JPEG files. Their pixels are red, green, blue and alpha, top row first. */
#pragma once

#include "base/fault.h"

#include <stdint.h>

typedef struct {
    uint32_t width, height; /* As stored. */
    int orientation;        /* EXIF's, from 1 for upright to 8. */
    int bytes;              /* Of a value: 1 or 2. */
} bitmap;

/* Whether the file starts like a PNG or a JPEG. */
bool bitmap_recognises(const char *file, size_t size);
/* Reads the header of such a file. */
fault *bitmap_measure(const char *file, size_t size, bitmap *b);
/* Fills `pixels` with four values for each pixel of a measured file. */
fault *bitmap_decode(const char *file, size_t size, const bitmap *b, void *pixels);
