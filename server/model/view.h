#pragma once

#include "model/model.h"

/* Checks the header's view and fills in its defaults, after all else in the header. */
fault *view_read(model *m);
