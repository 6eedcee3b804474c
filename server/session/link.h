/* The daemon's end of a worker process. Whatever comes from it is untrusted. */
#pragma once

#include "base/blob.h"

typedef struct link link_t;

typedef struct {
    fault *error; /* NULL for success. */
    json_t *result;
    const blob *attached;
} link_reply;

/* Called exactly once for each call, from the event loop or from link_close. It borrows the reply, and may close the
 * link. */
typedef void link_callback(void *context, link_reply *reply);

typedef struct {
    void (*state)(void *context, json_t *state); /* Precedes the reply that carried the state. */
    void (*lost)(void *context, fault *why);     /* The worker died. Open calls fail right after. */
    void *context;
} link_events;

/* Starts a worker. Either event may be NULL. */
fault *link_open(link_events events, link_t **l);
/* Takes over `request`. If it returns a fault, the callback is never called. */
fault *link_call(link_t *l, json_t *request, const blob *attached, link_callback *done, void *context);
/* Kills the worker, fails the open calls with `why`, which it takes over, and nulls *l. */
void link_close(link_t **l, fault *why);
/* Collects the exit status of closed workers. Call it on SIGCHLD, and with `wait` before exiting. */
void link_reap(bool wait);
