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
    const char *folder; /* Where the worker may write. It must exist already. */
    const void *party;  /* Links that name the same one share a worker, in which each has a seat. */
} link_events;

/* A worker that owes an answer or is stepping, and has given no sign of life for this long, is lost. */
enum { LINK_WATCHDOG_SECONDS = 120 };
extern double link_watchdog_seconds;

/* Starts a worker. Any member of `events` may be NULL. */
fault *link_open(link_events events, link_t **l);
/* Takes over `request`. If it returns a fault, the callback is never called. */
fault *link_call(link_t *l, json_t *request, const blob *attached, link_callback *done, void *context);
/* Kills the worker unless it has other links, fails the open calls with `why`, which it takes over, and nulls *l. */
void link_close(link_t **l, fault *why);
/* Collects the exit status of closed workers. Call it on SIGCHLD, and with `wait` before exiting. */
void link_reap(bool wait);
