/* Encodes a raster as a file that stands alone. Any thread may call these, and each appends to `out`. */
#pragma once

#include "base/blob.h"
#include "video/raster.h"

/* Of a JPEG or a video, unless the user says otherwise. */
enum { STILL_QUALITY = 90 };

/* From RASTER_RGBX. */
fault *still_png(const raster *r, blob *out);
/* From RASTER_RGBX with colour at full resolution, or from RASTER_FULL. */
fault *still_jpeg(const raster *r, int quality, blob *out);
