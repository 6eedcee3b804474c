/* The HTTP server, on the daemon's event loop. */
#pragma once

#include "base/fault.h"

/* Takes over a listening socket. */
fault *http_start(int listener);
/* Serves whatever is ready, without waiting. Call it on every turn of the event loop. */
void http_serve(void);
/* From now on requests get 503, and any turn of the event loop serves them. */
void http_refuse(void);
/* Call http_refuse first. Every deferred request must have been answered. */
void http_stop(void);
