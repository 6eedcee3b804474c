/* Sends a worker a list of requests, each when the one before has been answered. */
#pragma once

#include "session/link.h"

typedef struct script script;

/* Told of each answer, also of a refusal, and gives whether to go on. While it runs, *s is NULL. Unless it goes on to
 * another request, it may close the link, free its context or start another script. */
typedef bool script_listener(void *context, json_t *request, link_reply *reply);

/* Takes over the list, which must not be empty, and may grow. A request's "path" names the file to attach. A file that
 * can't be read, or a request that can't be sent, counts as a refusal; for the first request, the listener hears that
 * before this returns. */
void script_start(link_t *l, json_t *requests, script_listener *listener, void *context, script **s);
/* Like link_call, for one request of such a list, which it only borrows. */
fault *script_send(link_t *l, json_t *request, link_callback *done, void *context);
/* Nulls *s. The listener hears no more. */
void script_stop(script **s);
