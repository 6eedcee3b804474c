/* Serves the files in a folder that a job or a recording has written. */
#pragma once

#include "api/request.h"

/* [{"name", "bytes"}] for the regular files in it and below it. Those whose names start with a dot are left out. */
json_t *downloads_list(const char *folder);
/* Answers with one of those. A page gets no access to the daemon's origin. */
fault *downloads_send(request *r, const char *folder, const char *name);
