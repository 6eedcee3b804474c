/* The "outputs" of a job or a recording, as docs/recording.md describes them. */
#pragma once

#include "model/model.h"

enum { OUTPUTS_MAX = 16 };

typedef enum { OUTPUT_TABLE, OUTPUT_FIELDS, OUTPUT_STILL, OUTPUT_VIDEO } output_kind;

/* Checks a list of outputs for a model. It also looks for ffmpeg, if they need it. */
fault *outputs_check(const model *m, json_t *outputs);
output_kind outputs_kind(json_t *output);
/* What the names of an output's files start with. */
const char *outputs_name(json_t *output);
