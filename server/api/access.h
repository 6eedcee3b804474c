/* Who may do what. docs/daemon.md states the rules. */
#pragma once

#include "base/fault.h"

typedef enum { ACCESS_OPEN, ACCESS_VIEW, ACCESS_FULL } access_level;

/* What a request says about its sender. Any may be NULL. */
typedef struct {
    const char *host, *origin, *authorization, *query_token;
} access_claims;

/* Reads the tokens from the state folder, making them and the folder if need be. Without this call, none are asked for.
 */
fault *access_require_tokens(const char *state_dir);
/* These are NULL if tokens are not required. */
const char *access_token(void);
const char *access_view_token(void);
/* A shell command for curl with access, to which a URL can be added. */
const char *access_curl(void);
fault *access_check(const access_claims *claims, access_level needed);
/* Whether a host, with or without a port, is "localhost" or a loopback address. */
bool access_is_loopback(const char *host);
