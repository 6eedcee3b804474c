/* Reads the state, and encodes it for a download or a stream. The engine must be idle, but may not be afterwards. */
#pragma once

#include "worker/runner.h"

/* Each appends to `out`. */
fault *output_field(runner *r, const char *name, blob *out);
/* The payload of a frame of points, in the form that options_parse gives. The header gets what decoding needs. */
fault *output_points(runner *r, json_t *form, blob *out, json_t *header);
