/* The HTTP server, on the daemon's event loop. */
#pragma once

#include "base/fault.h"

/* Takes over a listening socket. */
fault *http_start(int listener);
/* Serves whatever is ready, without waiting. Call it on every turn of the event loop. */
void http_serve(void);
/* Every deferred request must have been answered. */
void http_stop(void);
