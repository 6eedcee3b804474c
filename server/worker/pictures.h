/* Draws pictures of the session, and has other threads encode them while it steps on. What those threads work on is
 * their own, so the program may be replaced meanwhile. */
#pragma once

#include "formats/picture.h"
#include "video/capture.h"
#include "video/vp8.h"
#include "worker/runner.h"

/* Start with zeros. */
typedef struct {
    capture capture;
    struct {
        vp8 *encoder;  /* Only the pool touches it. */
        size_t pixels; /* Of its pictures; 0 if there is none. */
    } feeds[PICTURE_MAX_FEEDS];
    size_t queued_bytes;
    uint64_t drawn, key_frames;
    double capture_seconds, encode_seconds; /* Of the last one. */
} pictures;

/* False while so much waits to be encoded that no further request should be read. */
bool pictures_have_room(const pictures *p);
/* Draws what a request asks for, and answers it later. The engine must be idle, but may not be afterwards. `result` has
 * a "header". A frame is appended to *frame, which this then takes; without `frame`, the answer has a file. */
fault *pictures_start(pictures *p, runner *r, json_t *request, json_t *result, blob **frame);
/* Frees the encoder of the request's "feed", once it has finished. */
void pictures_forget(pictures *p, json_t *request);
/* "pictures" in the body of GET .../stats. */
json_t *pictures_stats(const pictures *p);
