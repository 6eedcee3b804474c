/* Between a model's 2D images and the PNG and JPEG pictures that people see. */
#pragma once

#include "formats/layout.h"
#include "model/paint.h"

enum { PICTURE_MAX_SIDE = 8192, PICTURE_MAX_VP8_SIDE = 4096 };
/* A session's different streams, of pictures or points. */
enum { PICTURE_MAX_FEEDS = 128 };

#define PICTURE_FORMATS "jpeg vp8"

/* The options that shape a picture. */
// clang-format off
#define PICTURE_RULES                                           \
    {"width", CHECK_WHOLE, .min = 1, .max = PICTURE_MAX_SIDE},  \
    {"height", CHECK_WHOLE, .min = 1, .max = PICTURE_MAX_SIDE}, \
    {"camera", .kind = CHECK_OBJECT},                           \
    {"size", CHECK_NUMBER, .min = 0.01, .max = 100},            \
    {"brightness", CHECK_NUMBER, .min = 0.01, .max = 100},      \
    PAINT_RULES
#define PICTURE_QUALITY_RULE {"quality", CHECK_WHOLE, .min = 1, .max = 100}
// clang-format on

/* Whether a stream's format is one of PICTURE_FORMATS. */
bool picture_is_format(const json_t *format);
/* Checks that options which have passed PICTURE_RULES suit the model. Fails with no_picture if that has none. */
fault *picture_check(const model *m, json_t *options, const char *path);
/* Turns a picture's own width and height into those that checked options ask for. */
void picture_scale(json_t *options, uint32_t size[2]);
/* Brings a size down, if need be, to `most` pixels a side. */
void picture_shrink(uint32_t size[2], uint32_t most);
/* Reads a file that bitmap_recognises as an image's floats. The caller frees *values, also after a fault. */
fault *picture_read(const char *file, size_t size, layout *l, void **values);
