/* Finding a device through EGL, and making a headless context on it. */
#pragma once

#include "base/fault.h"

/* The usable devices that are allotted to this process, GPUs first, as GET /v1/devices shows them, each with the
 * "egl_index" that device_open takes. It removes CUDA_VISIBLE_DEVICES from the environment, so call it once. */
json_t *device_list(void);

typedef struct {
    bool software; /* llvmpipe, which also cuts long loops silently. */
    bool compute_derivatives;
    bool subgroups; /* Compute shaders have their shuffles and sums, over at least 32 lanes. */
    bool addresses; /* Shaders can reach buffers through pointers. */
    size_t max_block, max_uniform_block;
    size_t free_bytes; /* SIZE_MAX if the driver doesn't tell. */
} device_limits;

/* Makes an OpenGL 4.5 context current for the rest of the process. */
fault *device_open(int egl_index, device_limits *limits);
/* A fault if the driver has reported an error or lost the context since the last call. */
fault *device_check(void);
/* The build_identity of the open device. */
json_t *device_identity(void);
