/* Holds events to a rate. */
#pragma once

#include "base/clock.h"

#include <math.h>

typedef struct {
    double last; /* When the last event counts as having happened; 0 before the first. */
} pace;

/* Seconds until the next event is due, or less than 0 if it is overdue. */
static inline double pace_wait(const pace *p, double rate) {
    return p->last > 0 ? p->last + 1 / rate - clock_now() : 0;
}

/* Most of a period of slack keeps the events in step with a source that runs at the same rate. */
static inline void pace_count(pace *p, double rate) {
    double now = clock_now();
    p->last = p->last > 0 ? fmin(fmax(p->last + 1 / rate, now - 0.75 / rate), now) : now;
}
