/* Reads the state, and encodes it for a download or a stream. The engine must be idle, but may not be afterwards. */
#pragma once

#include "worker/runner.h"

/* Each appends to `out`. */
fault *output_field(runner *r, const char *name, blob *out);
/* `form` has a "format" of "png" or "jpeg", and may have "width" and "height". The header gets the true ones. */
fault *output_picture(runner *r, json_t *form, blob *out, json_t *header);
/* A frame's payload, in the form that options_parse gives. The header gets all but "seq". */
fault *output_frame(runner *r, json_t *form, blob *out, json_t *header);
