#pragma once

#include "model/model.h"

/* Checks m->header, fills in its defaults, and reads its declarations into `m`. A fault names its "field". */
fault *header_read(model *m);
