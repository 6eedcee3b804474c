/* What the readers of the two sites share. */
#pragma once

#include "model/model.h"
#include "model/webgl.h"

/* The image that a foreign model shows. */
#define FOREIGN_PICTURE "picture"

/* Makes and reads m->header. `images` declares all but the picture. */
fault *foreign_pass_header(model *m, const char *description, json_t *images);
/* The index of an image, or -1. */
int foreign_pass_image(const model *m, const char *name);
/* Appends a pass that writes the image of its own name, which must last as long as the model. */
model_pass *foreign_pass_add(model *m, const char *name, pass_time when, const char *code);
/* Takes over a fault from webgl_translate or the driver, and gives it the user's own lines and names. `title` names
 * the pass, if the file has several. */
fault *foreign_pass_place(fault *f, const char *title);
