#pragma once

#include "base/fault.h"

/* Creates the session that kernels/demo.json gives for the default device's kind, and waits for it. */
fault *demo_start(void);
