/* The table of routes. proto/openapi.json describes them. */
#pragma once

#include "api/access.h"
#include "api/request.h"

typedef enum { BODY_JSON, BODY_MODEL, BODY_FILE, BODY_FIELD, BODY_STATE, BODY_JOB } body_kind;

struct route {
    const char *method;
    const char *pattern; /* Each '*' matches within one path segment, and a last "**" the rest. */
    fault *(*handle)(request *r);
    body_kind body;
    bool open;  /* It needs no token. */
    bool query; /* It takes options from the query. */
    bool query_token;
};

/* Sets r->route and r->names, checks access, and sets the body's limit. It answers the request if any of that fails. */
void routes_admit(request *r, const char *method, const char *path);
