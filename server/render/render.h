/* Draws a model's points as its view says, with the GLSL that the browser uses. The engine must be idle. */
#pragma once

#include "engine/engine.h"
#include "gpu/gl.h"

typedef struct renderer renderer;

typedef struct {
    uint32_t width, height;
    json_t *camera;          /* Complete; or NULL or null, to frame the points. */
    double size, brightness; /* Factors. */
} render_view;

/* For a model with a position. It compiles and allocates when first used, and must not outlive the engine. */
renderer *render_create(engine *e, const model *m, const device_limits *limits);
/* Frees *r, if any, and nulls it. */
void render_destroy(renderer **r);

/* Adds "scene" to a frame's header, as proto/stream.md describes it, for a picture of `drawn` of the points. */
fault *render_survey(renderer *r, json_t *settings, size_t drawn, json_t *header);
/* Queues a picture, and adds "scene" and "camera" to the header. The texture has four channels of display values, with
 * y up, and holds them until the next call. */
fault *render_draw(renderer *r, json_t *settings, render_view view, json_t *header, GLuint *texture);
/* The device time of each pass of the last picture, in ms; or null if there has been none. */
json_t *render_timings(const renderer *r);
