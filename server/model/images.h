#pragma once

#include "model/model.h"

/* Reads the header's images and arrays, after its parameters and fields. */
fault *images_read(model *m);
/* Whether two images have one size in every session. */
bool images_same_size(const model_item *a, const model_item *b);
