/* Which devices a process may use, and which one a user means. Neither needs a driver. */
#pragma once

#include "base/fault.h"

/* Whether CUDA_VISIBLE_DEVICES, given as `visible` (NULL if unset), names this GPU. A NULL uuid matches every UUID. */
bool allotment_allows(const char *visible, int ordinal, const char *uuid);
/* Picks from a device_list by an index, a UUID, "gpu" or "cpu". With a NULL choice it picks the first. */
fault *allotment_choose(json_t *devices, const char *choice, json_t **device);
