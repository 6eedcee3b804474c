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
/* Checks the settings that a checkpoint holds. Release *settings either way. */
fault *settings_restore(const model *m, json_t *saved, json_t **settings);
/* Checks a PATCH of a session that has these settings, and completes its camera. */
fault *settings_check_change(const model *m, json_t *settings, json_t *change);
/* Copies the settings in a checked change. */
void settings_apply(json_t *settings, json_t *change);
/* The settings with which a session of the model `old` goes on under `m`. It adds "params.NAME" to `renewed`, unless
 * that is NULL, for each tuned value that no longer fits. Release *adapted either way. */
fault *settings_adapt(const model *old, json_t *settings, const model *m, json_t **adapted, json_t *renewed);
/* Adds those that the API shows to an object. */
void settings_show(json_t *settings, json_t *shown);

/* The model's view, with the mesh and the texture that the session's "files" choose. */
json_t *settings_view(json_t *settings, const model *m);
/* The name of the file that fills one of the MODEL_FILES, or NULL. */
const char *settings_file(json_t *settings, const model *m, int slot);
/* Zeros for a model without images. */
void settings_size(json_t *settings, uint32_t size[2]);
/* The INPUT_ bits of the keys that a change has. */
unsigned settings_inputs(json_t *change);
/* The list of those keys, for such bits. */
json_t *settings_input_names(unsigned inputs);

/* Checks "dt" and "rate", where the object has them. */
fault *settings_check_pace(const model *m, json_t *object);
/* Checks a camera, and fills in the keys that it lacks from `previous`, which may be NULL. */
fault *settings_complete_camera(json_t *camera, const char *path, json_t *previous);
