/* The worker's messages to the daemon. Each carries the session's state. */
#pragma once

#include "worker/runner.h"

void report_start(const runner *r);
/* Answers the request of this id. It takes over the fault, which may be NULL. */
void report_answer(json_int_t id, fault *f, json_t *result, const blob *attached);
/* Sends the state if that has changed. Gives the seconds until a report that was held back is due. */
double report_progress(void);
