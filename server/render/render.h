/* Draws a model's points as its view says, with the GLSL that the browser uses. The engine must be idle. */
#pragma once

#include "engine/engine.h"
#include "formats/mesh.h"
#include "gpu/gl.h"

typedef struct renderer renderer;

typedef struct {
    uint32_t width, height;
    json_t *camera;          /* Complete; or NULL or null, to frame the points. */
    double size, brightness; /* Factors. */
    json_t *colors;          /* Options that have passed PAINT_RULES, or NULL. */
} render_view;

/* For a model with a position. `uploaded` is the view's mesh if that names a file, or else NULL. It compiles and
 * allocates when first used, and must not outlive its arguments. */
renderer *render_create(engine *e, const model *m, json_t *view, const mesh *uploaded, const device_limits *limits);
/* Frees *r, if any, and nulls it. */
void render_destroy(renderer **r);

/* For a view whose texture names a file: its height and width, and its display values from the lowest row up. */
fault *render_load_texture(renderer *r, const size_t sizes[2], const float *rgb);
/* Tells a renderer, if there is one, that something other than a pass has changed this image, or for NULL any. */
void render_note_change(renderer *r, const model_item *image);
/* The view's texture, which it must have, as RGBX, top row first. The caller frees *pixels, also after a fault. */
fault *render_read_texture(renderer *r, uint32_t size[2], uint32_t **pixels);

/* Adds "scene" to a frame's header, as proto/stream.md describes it, for a picture of `drawn` of the points. */
fault *render_survey(renderer *r, json_t *settings, size_t drawn, json_t *header);
/* Gives two words for each point, by row: the colour that it is drawn in, as bytes from red on, and its radius as a
 * float. */
fault *render_looks(renderer *r, json_t *settings, uint32_t *looks);
/* Queues a picture, and adds "scene" and "camera" to the header. The texture has four channels of display values, with
 * y up, and holds them until the next call. */
fault *render_draw(renderer *r, json_t *settings, render_view view, json_t *header, GLuint *texture);
/* The device time of each pass of the last picture, in ms; or null if there has been none. */
json_t *render_timings(const renderer *r);
