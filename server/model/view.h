/* The header's "view", and what a session's "files" change in it. */
#pragma once

#include "model/model.h"

/* Checks it, fills in its defaults, and sets m->picture and m->position. */
fault *view_read(model *m);

/* Whether this key of "files" stands for the view's "mesh" or "texture". An image of that name comes first. */
bool view_is_choice(const model *m, const char *key);
/* Checks the value of such a key. */
fault *view_check_choice(const model *m, const char *key, const char *name, const char *path);
/* The view with the choices in a session's checked "files". */
json_t *view_with(const model *m, json_t *files);
/* The uploaded file that such a view draws as its "mesh" or "texture", or NULL. The model or "files" keeps the name. */
const char *view_file(json_t *view, const char *key);
