#pragma once

#include "base/fault.h"

/* The engine's own GLSL is numbered from here, past the end of any model file. */
enum { DIAGNOSTICS_ENGINE_LINE = 2000000 };

/* A bad_model fault with the errors in a Mesa or NVIDIA compiler's log. */
fault *diagnostics_from_log(const char *log) __attribute__((returns_nonnull));
