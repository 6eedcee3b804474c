/* What the bits of a run depend on, besides the run itself. */
#pragma once

#include <jansson.h>

/* {"version", "build", "device", "driver"}, for a device of this name and driver. The build is the program's hash. */
json_t *build_identity(const char *device, const char *driver);
/* Says how two of those differ, or gives NULL if they don't. The caller frees the text. */
char *build_difference(json_t *then, json_t *now);
