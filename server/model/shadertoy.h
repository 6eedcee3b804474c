/* A Shadertoy shader, however it was given. Its texts belong to the caller. */
#pragma once

#include "model/model.h"

enum { SHADERTOY_CHANNELS = 4, SHADERTOY_BUFFERS = 4, SHADERTOY_IMAGE = SHADERTOY_BUFFERS };

typedef struct {
    char image[24]; /* Empty if the channel has no input. */
    image_filter filter;
    bool repeat;
} shadertoy_channel;

typedef struct {
    int slot; /* 0 to 3 for Buffers A to D, or SHADERTOY_IMAGE. */
    const char *code;
    shadertoy_channel channels[SHADERTOY_CHANNELS];
} shadertoy_pass;

typedef struct {
    const char *description, *common;
    bool titled;                                  /* Errors name their pass. */
    json_t *images;                               /* As in a header: the textures and the keyboard. */
    shadertoy_pass passes[SHADERTOY_BUFFERS + 1]; /* In the order in which they run. */
    int pass_count;
} shadertoy_shader;

/* For each slot: the site's name for it, and the name of its image and pass here. */
extern const struct shadertoy_slot { const char *title, *name; } shadertoy_slots[SHADERTOY_BUFFERS + 1];

fault *shadertoy_build(model *m, const shadertoy_shader *shader);
/* Reads m->file as the code of an Image pass, in which `names` counts the names. */
fault *shadertoy_read_bare(model *m, const json_t *names);
/* Whether these names include that of a function which the site calls. */
bool shadertoy_has_entry(const json_t *names);
