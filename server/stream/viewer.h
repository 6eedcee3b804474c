/* One WebSocket client: what it is owed, and writing that to it. */
#pragma once

#include "stream/feed.h"
#include "stream/options.h"

#include <libwebsockets.h>

enum { VIEWER_MAX_MESSAGE = 1024 };

typedef struct {
    struct lws *socket; /* NULL until the handshake is done. */
    session *session;   /* NULL once it is closing. */
    feed *feed;
    double fps;
    uint64_t window;

    uint64_t seq, acknowledged;
    uint64_t version, revision, change_count; /* Of the session, as far as they have been sent. */
    bool greeted;
    double due; /* The earliest time for the next frame. */
    frame *sending;
    size_t sent;

    char message[VIEWER_MAX_MESSAGE];
    size_t message_size;
    enum lws_close_status close_code;
    const char *close_reason;
} viewer;

/* Asks for a writable callback or a timer, if anything is owed. */
void viewer_wake(viewer *v);
/* Writes what is owed. False means that the connection must close. */
bool viewer_write(viewer *v);
/* Takes part of a message from the client. */
void viewer_receive(viewer *v, const char *data, size_t size);
/* Lets go of the session, and closes the connection. `reason` must be a constant. */
void viewer_close(viewer *v, enum lws_close_status code, const char *reason);
/* Lets go of the session. */
void viewer_detach(viewer *v);
