/* The WebSocket side of the daemon. libwebsockets owns the blocking wait, with the event loop as one of its
 * descriptors. */
#pragma once

#include "stream/options.h"

fault *stream_start(void);
/* Serves viewers, and returns once something has happened to them or to the event loop. */
void stream_wait(void);
/* Takes a copy of a connection that asked to upgrade with this Sec-WebSocket-Key, and completes the handshake. */
fault *stream_adopt(int connection, const char *key, session *s, const stream_options *options);
void stream_stop(void);

typedef struct {
    size_t viewers;
    uint64_t frames, bytes; /* That have begun to be sent, since the start. */
} stream_totals;

stream_totals stream_count(void);
