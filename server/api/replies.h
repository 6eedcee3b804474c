/* Answers that several routes give once a session has replied. `r` is the request. */
#pragma once

#include "api/request.h"
#include "session/link.h"

/* Answers with the reply's error, if it has one. */
bool replies_refused(request *r, const link_reply *reply);
/* Adds the command that uploads the files that a no_file fault lists, if it is one, and gives the fault back. */
fault *replies_advise(const request *r, fault *f);
/* The attached file. `shown` has its step. */
void replies_state(request *r, const link_reply *reply, json_t *shown, const char *media);
/* The result's member of this key, with 201 if the result says "created". */
void replies_stored(request *r, const link_reply *reply, const char *key);

/* The session, with 200; the session, with 201; the attached file, as bytes; and 204. */
link_callback replies_session, replies_created, replies_file, replies_nothing;
