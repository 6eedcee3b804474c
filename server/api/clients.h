/* The HTTP connections, and the memory that their transfers hold. When either runs short, slow and idle ones give way.
 */
#pragma once

#include "api/request.h"

enum { CLIENTS_MAX = 1000 };

/* For the bodies of requests and answers that are under way. */
extern size_t clients_memory;

/* libmicrohttpd's callback for a connection that opens or closes. */
void clients_notify(void *unused, struct MHD_Connection *connection, void **context,
                    enum MHD_ConnectionNotificationCode event);
void clients_begin(const request *r);
/* It has shown a token. */
void clients_trust(const request *r);
/* Counts that many more bytes until the request ends. */
fault *clients_hold(const request *r, size_t bytes);
void clients_end(const request *r);
