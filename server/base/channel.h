/* Messages between the daemon and a worker: a JSON object and perhaps a blob, over a SOCK_SEQPACKET pair.
 * docs/architecture.md lists them. */
#pragma once

#include "base/blob.h"

/* The descriptor on which a worker finds its end. */
enum { CHANNEL_WORKER_FD = 3 };
/* Names the state folder to the processes that a daemon starts, so that workers shut themselves out of it. */
#define CHANNEL_STATE_VARIABLE "SHOAL_STATE_DIR"

typedef enum { CHANNEL_OK, CHANNEL_WAIT, CHANNEL_CLOSED } channel_result;

/* CHANNEL_WAIT means that a non-blocking socket is full, and nothing was sent. */
channel_result channel_send(int fd, json_t *message, const blob *attached);
/* Never blocks. The caller frees what it gets. A malformed message counts as CHANNEL_CLOSED. */
channel_result channel_receive(int fd, json_t **message, blob **attached);
