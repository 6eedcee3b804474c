/* A session's settings, as docs/api.md lists them: their defaults from the model, and the checks on changes. */
#pragma once

#include "model/model.h"

#define SETTINGS_MIN_DT 1e-30
#define SETTINGS_COUNT_RULE \
    { "count", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE }

/* Checks the keys of a request to create a session. `m` is NULL if it names no known model. */
fault *settings_check_request(const model *m, json_t *request);
/* All settings of a new session, from a request that has passed settings_check_request. */
fault *settings_create(const model *m, json_t *request, bool software, json_t **settings);
/* Checks a PATCH of a session that has these settings, and completes its camera. */
fault *settings_check_change(const model *m, json_t *settings, json_t *change);
/* Copies the settings in a checked change. */
void settings_apply(json_t *settings, json_t *change);

/* Checks "dt" and "rate", where the object has them. */
fault *settings_check_pace(const model *m, json_t *object);
/* Checks a camera, and fills in the keys that it lacks from `previous`, which may be NULL. */
fault *settings_complete_camera(json_t *camera, const char *path, json_t *previous);
