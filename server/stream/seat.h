/* A viewer's place at a feed: which feed it shares, and which of the frames it gets. */
#pragma once

#include "stream/feed.h"

typedef struct {
    feed *feed;
    uint64_t shown;    /* The index of the last frame taken, or 0 if the next must be a key frame. */
    frame_stamp floor; /* The first frame must show this, or something later. */
    double waiting;    /* Since when it has been ready for a frame, or 0. */
    bool served;       /* It has had a frame, of any feed. */
    bool behind;       /* It needs a key frame for reasons of its own. */
    double rejoin;     /* From when it looks for a feed to share again, or 0. */
    double patience;   /* How long it stayed away last time. */
} seat;

/* `s` must be zeroed. */
fault *seat_take(seat *s, session *watched, json_t *form);
/* Does nothing to a seat that is not taken. For this and the next two, release any frames first. */
void seat_leave(seat *s);
/* After a fault, nothing has changed. */
fault *seat_reform(seat *s, json_t *form);
/* For a viewer that is ready: the frame to send, which then counts as sent. If there is none, one is asked for as
 * needed, and *wait gets the seconds until it is worth calling again, unless a frame or a change comes first. */
frame *seat_next(seat *s, double fps, double *wait);
/* The next frame will be a key frame, even if nothing changes. */
void seat_need_key(seat *s);
