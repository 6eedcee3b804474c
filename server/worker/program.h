/* A model that is ready to run: its engine, its settings, and the files that its state starts from. */
#pragma once

#include "base/blob.h"
#include "engine/engine.h"
#include "formats/layout.h"
#include "pack/pack.h"
#include "render/render.h"

/* An uploaded file that the daemon has sent ahead of a model, for one of the MODEL_FILES. */
typedef struct {
    char *name;
    blob *file;
} program_offer;

typedef struct {
    model *model;
    json_t *settings, *view;
    device_limits limits;
    engine *engine;
    renderer *renderer; /* NULL for a model without points. */
    packer *packer;     /* Likewise. */
    blob *files[MODEL_FILES];
    blob *mesh;                                     /* As it was read from its file, or NULL. */
    blob *uploads[ITEM_ARRAY + 1][MODEL_MAX_ITEMS]; /* Those of step 0, by kind and item. */
    uint64_t start_count;                           /* The count at step 0. */
    uint64_t start_living;                          /* Of a population that was uploaded at step 0; otherwise 0. */
} program;

#define AUTO_PROGRAM __attribute__((cleanup(program_close)))

/* Builds the engine for p->model and p->settings. Each file comes from `old`, or else from its offer. */
fault *program_open(program *p, const device_limits *limits, const program *old, const program_offer *offers);
/* Gives a program the settings of another run of this model file, if it can then be reset to the start of that run. */
bool program_recycle(program *p, const blob *file, json_t *settings);
/* Opens a program that differs from `old` in its count, and has the same starting state. */
fault *program_resize(program *p, program *old, uint64_t count);
/* Frees whatever it has. */
void program_close(program *p);

/* The engine must be idle for the rest. */

/* Zeroes the state and loads the images' files. Next comes engine_reset or program_inherit. */
fault *program_clear(program *p);
/* Puts back the uploads of step 0. */
fault *program_restore(program *p);
/* Fails if a file or an upload of step 0 doesn't fit the precision that a parameter has chosen since. */
fault *program_check_precision(const program *p);
/* Takes the state of `old`, which stays as it is, and adds "fields.NAME" to `renewed` for what it can't take. */
fault *program_inherit(program *p, const program *old, json_t *renewed);
/* Replaces a field, image or array with a mapped NPY, PNG or JPEG file. */
fault *program_upload(program *p, const model_item *field, blob *file);
layout program_layout(const program *p, const model_item *field);
/* Replaces one with values in a layout that a reader has completed. */
fault *program_write(program *p, const layout *l, const void *values);
/* The place of its upload of step 0. */
blob **program_start_of(program *p, const model_item *field);
/* Sets start_count and start_living, as far as they suit the model. */
void program_set_start(program *p, uint64_t count, uint64_t living);
