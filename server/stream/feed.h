/* A feed fetches a session's frames in one form, for all the viewers that want that form. */
#pragma once

#include "session/session.h"

/* Writable bytes before a payload, which libwebsockets uses for the WebSocket header. */
enum { FEED_HEADROOM = 64 };

typedef struct {
    int references;
    blob *memory; /* The payload starts at FEED_HEADROOM. */
    size_t size;
    json_t *header;
    uint64_t version;
    double born;
} frame;

typedef struct feed feed;

/* Called when a frame has arrived, or could not be made. */
typedef void feed_listener(session *s);

/* Joins the session's feed for `form`, the options that shape a frame, or starts one. */
fault *feed_join(session *s, json_t *form, feed_listener *listener, feed **f);
/* Nulls *f. Release its frames first. */
void feed_leave(feed **f);
/* A frame newer than version `after`, if the feed has one that is current or at most `max_age` seconds old.
 * If not, and the session has moved on, this asks for one. */
frame *feed_peek(feed *f, uint64_t after, double max_age);
frame *feed_retain(frame *fr);
/* Drops a reference to *fr, if any, and nulls it. */
void feed_release(feed *f, frame **fr);
/* Why frames can't be made, or NULL. */
const fault *feed_failure(const feed *f);
