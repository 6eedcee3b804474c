/* What a worker tells the daemon. Each of its seats has a socket, and every message carries that seat's state. */
#pragma once

#include "worker/runner.h"

/* An `fd` of -1 closes the seat, and drops the answers that it is still due. */
void report_seat(int seat, int fd, const runner *r);
/* The id by which the worker knows a request that came to a seat. */
json_int_t report_id(int seat, json_int_t id);
/* Takes over the fault. `id` is from report_id. */
void report_answer(json_int_t id, fault *f, json_t *result, const blob *attached);
/* Tells of a change, unless a message went just now. Gives the seconds until it should be called again. */
double report_progress(int seat);
