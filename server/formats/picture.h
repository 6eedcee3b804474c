/* Between a model's 2D images and the PNG and JPEG pictures that people see. */
#pragma once

#include "formats/layout.h"

enum { PICTURE_MAX_SIDE = 8192 };

/* The query options that scale a picture. */
#define PICTURE_RULES                                            \
    {"width", CHECK_WHOLE, .min = 1, .max = PICTURE_MAX_SIDE}, { \
        "height", CHECK_WHOLE, .min = 1, .max = PICTURE_MAX_SIDE \
    }

/* Fails with no_picture if the model has none. */
fault *picture_check(const model *m);
/* Turns a picture's own width and height into those that checked options ask for. */
void picture_scale(json_t *options, uint32_t size[2]);
/* Reads a file that bitmap_recognises as an image's floats. The caller frees *values, also after a fault. */
fault *picture_read(const char *file, size_t size, layout *l, void **values);
