/* Tries model files out, each in a worker of its own, because a compiler can crash or take very long. */
#pragma once

#include "session/link.h"

/* Calls `done` later, unless it returns a fault. */
fault *compiler_start(const blob *file, json_t *device, link_callback *done, void *context);
/* Fails the compile that has this context, if one is running, with `why`, which it takes over. */
void compiler_cancel(const void *context, fault *why);
/* Fails them all. */
void compiler_stop(void);
