/* A worker runs other people's shaders through a compiler and a driver, so it gives up all that it doesn't need. */
#pragma once

#include "base/fault.h"

/* Call it while the process has one thread. `folder`, which may be NULL, is where it may still write. */
fault *sandbox_enter(const char *folder);
/* Whether this kernel can keep files from a worker. Everything else holds either way. */
bool sandbox_hides_files(void);
