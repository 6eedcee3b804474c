/* One WebSocket client: what it is owed, and writing that to it. */
#pragma once

#include "stream/options.h"
#include "stream/seat.h"

#include <libwebsockets.h>

enum { VIEWER_MAX_MESSAGE = 1024, VIEWER_MAX_REASON = 123 };

typedef struct {
    struct lws *socket; /* NULL until the handshake is done. */
    session *session;   /* NULL once it is closing. */
    seat seat;
    stream_options options;
    double opened, served; /* When it connected, and when it was last sent a part of a frame. */

    uint64_t seq, acknowledged;
    uint64_t bytes;                  /* Of the payloads up to seq. */
    uint64_t revision, change_count; /* Of the session, as far as they have been sent. */
    bool greeted;
    bool reformed, wants_key; /* By messages that the seat has yet to follow. */
    json_t *ping;             /* Yet to be answered. */
    bool idle;                /* The socket had room when there was nothing to write. */
    pace pace;
    frame *sending;
    bool begun; /* Its header is out. */
    size_t sent;

    char message[VIEWER_MAX_MESSAGE];
    size_t message_size;
    enum lws_close_status close_code;
    char close_reason[VIEWER_MAX_REASON + 1];
} viewer;

/* Asks for a writable callback or a timer, if anything is owed. */
void viewer_wake(viewer *v);
/* For how long it has left a frame untaken or unacknowledged, or 0. */
double viewer_stall(const viewer *v);
/* Writes what is owed. False means that the connection must close. */
bool viewer_write(viewer *v);
/* Takes part of a message from the client. */
void viewer_receive(viewer *v, const char *data, size_t size);
/* Lets go of the session, and closes the connection. A long reason is cut short. */
void viewer_close(viewer *v, int code, const char *reason);
/* Lets go of the session. */
void viewer_detach(viewer *v);
