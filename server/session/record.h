/* The records of a session's log, as requests to a worker. A live request and its replay take the same way. */
#pragma once

#include "session/journal.h"

/* Whether a run starts anew with it: from a model, or from a user's checkpoint. */
bool record_starts_run(json_t *record);
/* Adds its requests, in the form that script.h takes, to a list. Unless it is `live`, they leave the session paused. */
void record_requests(const journal *j, json_t *record, json_t *device, bool live, json_t *requests);
/* The absolute path of the folder of the recording N-NAME, which is recordings/NAME/N. The caller frees it. */
char *record_folder(const char *id);
