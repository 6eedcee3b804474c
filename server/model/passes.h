#pragma once

#include "model/model.h"

/* Reads the images' init functions and the header's two lists of passes, after the rest of its declarations. */
fault *passes_read(model *m);
/* Notes what follows from the passes, such as how often each image is written. */
void passes_finish(model *m);
/* For model.joins, once the code has been checked. */
bool passes_can_join(const model *m);
