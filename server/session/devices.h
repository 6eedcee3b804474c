/* The daemon's list of devices. A worker makes it, so that the daemon never loads a driver. */
#pragma once

#include "base/fault.h"

/* Waits for the list, and picks the default as allotment_choose does. */
fault *devices_load(const char *choice);
/* Picks by a request's "device". NULL gives the default. *device is borrowed. */
fault *devices_choose(json_t *choice, json_t **device);
/* The device for a session that last ran on one with this "uuid", "device" (its name) and "kind". */
fault *devices_find_again(json_t *made_by, json_t **device);
bool devices_is_software(const json_t *device);
/* The list as GET /v1/devices shows it. */
json_t *devices_json(void);
/* Sentences on what keeps a GPU off the list. */
json_t *devices_diagnose(void);
