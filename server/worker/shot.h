/* One picture of the session, for options that have passed PICTURE_RULES. */
#pragma once

#include "video/capture.h"
#include "worker/program.h"

/* A raster of the size that the options ask for, without data. */
raster shot_plan(const program *p, json_t *options, raster_kind kind);
/* Queues the picture, and adds to the header what render_draw does. The engine must be idle. Unless this fails, call
 * capture_finish next. */
fault *shot_start(const program *p, json_t *options, json_t *header, capture *c, const raster *planned);
