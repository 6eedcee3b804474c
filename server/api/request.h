/* One HTTP request, as a route's handler sees it. A handler returns a fault, or answers, or defers. */
#pragma once

#include "base/blob.h"

#include <microhttpd.h>

typedef struct route route;

typedef struct {
    struct MHD_Connection *connection;
    const route *route;
    char *names[2]; /* What the route's wildcards matched. */
    blob *body;     /* NULL for a JSON route if the request has none. */
    size_t body_limit, received;
    struct MHD_Response *response; /* The answer, once there is one. */
    unsigned status;
    bool suspended;
    bool handed_over; /* The connection now belongs to the stream. */
} request;

/* NULL if the request has no such header. */
const char *request_header(const request *r, const char *name);
int request_socket(const request *r);
/* The body as JSON. An empty one reads as {}. */
fault *request_json(request *r, json_t **value);
/* The query as an object of strings. */
fault *request_query(const request *r, json_t **query);

/* These answer, at once or later for a deferred request. They take over a JSON value, and give NULL for a
 * handler to return. */
fault *request_send_json(request *r, unsigned status, json_t *body);
fault *request_send_bytes(request *r, const char *type, const char *data, size_t size);
fault *request_send_blob(request *r, const char *type, const blob *body);
fault *request_send_nothing(request *r);
/* It only borrows the fault. */
void request_send_fault(request *r, fault *f);
/* Adds to the answer. */
void request_add_header(request *r, const char *name, const char *value);

/* Whether a deferred request has been answered since the last call. */
bool request_take_resumed(void);
