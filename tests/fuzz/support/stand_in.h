/* Plays every worker inside this process, from the event loop. */
#pragma once

#include "session/link.h"

/* Opens a state folder, and loads the built-in models and one device. */
void stand_in_start_daemon(void);
/* From now on a request gets the message that this object has under its "op", or else a plausible answer. A message's
 * "attached" becomes its file. It is borrowed, and may be NULL. */
void stand_in_answer_with(json_t *messages);
/* Give this, with a NULL context, to a call of the daemon's. Then give the call's fault to stand_in_await. */
void stand_in_done(void *unused, link_reply *reply);
void stand_in_await(fault *refusal);
/* Serves what is left, and frees the closed links. */
void stand_in_settle(void);
