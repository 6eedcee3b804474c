/* A feed fetches a session's frames in one form, for all the viewers that want that form. seat.h is their side of it.
 */
#pragma once

#include "base/pace.h"
#include "session/session.h"

#include <sys/queue.h>

enum {
    FEED_HEADROOM = 64, /* Writable bytes before a payload, which libwebsockets uses for the WebSocket header. */
    FEED_BACKLOG = 16,
};

/* What a frame shows. Neither number ever falls. */
typedef struct {
    uint64_t version; /* Of the session's state. */
    uint64_t edition; /* Of the feed's form, and for pictures of the settings that they are drawn with. */
} frame_stamp;

typedef struct {
    int references;
    blob *memory; /* The payload starts at FEED_HEADROOM. */
    size_t size;
    json_t *header;
    uint64_t index; /* Counts the feed's frames, from 1. */
    frame_stamp stamp;
    bool key, coarse;
    double born;
} frame;

/* Called when a frame has arrived, or could not be made. */
typedef void feed_listener(session *s);

/* Only feed.c changes it. */
typedef struct feed {
    session *session;
    json_t *form;
    bool pictures, chained; /* Each frame of a chain needs all those since the last key frame. */
    int number;             /* Among the session's feeds. The worker keeps an encoder under it. */
    int viewers, requests;  /* It lasts while there are any. */
    fault *failure;

    frame *frames[FEED_BACKLOG]; /* A ring of the latest, by index. */
    uint64_t frame_count, edition;
    blob *spare; /* Kept because fresh pages cost more than the copy that fills them. */

    frame_stamp asked; /* The last frame that was asked for shows at least this. */
    pace pace;
    uint64_t ticket;  /* Its place in the queue for the worker, or 0. */
    bool key, sharp;  /* What the next request asks for. */
    int key_requests; /* Among those in flight. */
    double last_key;  /* When one was sent. */
    LIST_ENTRY(feed) entry;
} feed;

void feed_observe(feed_listener *listener);
/* The session's feed with this form that has the most viewers, other than `except`; or NULL. *count, if given, gets
 * the number of such feeds. */
feed *feed_find(const session *s, json_t *form, const feed *except, int *count);
/* Call feed_enter next. It keeps the pace of `before`, if that is given. */
fault *feed_create(session *s, json_t *form, const feed *before, feed **f);
void feed_enter(feed *f);
/* Release its frames first. */
void feed_leave(feed *f);
/* Gives it another form of the same format. A chain goes on. */
void feed_reform(feed *f, json_t *form);

/* What a frame made now would show. */
frame_stamp feed_stamp(const feed *f);
bool feed_is_current(const feed *f, const frame *fr);
/* The frame of this index, or NULL if the feed doesn't have it. */
frame *feed_frame(const feed *f, uint64_t index);

/* Asks for a frame if one is needed, or with `key` for a key frame. `fps` is the viewer's, or INFINITY for one that
 * needn't wait. It gives the seconds until it is worth calling again, unless a frame or a change comes first. */
double feed_ask(feed *f, double fps, bool key);
frame *feed_retain(frame *fr);
/* Drops a reference to *fr, if any, and nulls it. */
void feed_release(feed *f, frame **fr);
