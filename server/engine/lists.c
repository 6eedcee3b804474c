/* Decides when to make the neighbour lists of kernels/engine/lists.glsl anew. That affects speed, and never a result:
 * a pass that finds them outdated halts, and its step runs again. */
#include "engine/state.h"

#include <math.h>
#include <sys/param.h>

enum { MAX_LIFE = 200 };
/* Of the time that the fastest particle would take to outdate them. A halt costs far more than early lists do. */
#define CAUTION 0.85

fault *lists_refresh(engine *e) {
    if (!e->lists.age || e->lists.age >= e->lists.life || e->lists.crowded) {
        TRY(grid_sort(e));
        storage_bind(e, e->now.particles, e->now.particles);
        TRY(piece_pass(e, KERNEL_LIST, e->run.count, (kernel_args){.x = e->lists.crowded}));
        e->lists.age = 0;
    }
    e->lists.age++;
    return NULL;
}

void lists_learn(engine *e, const control_block *report) {
    if (e->lists.crowded) e->lists.age = 0; /* Those lists have no skin. */
    e->lists.crowded = report->crowded;
    e->lists.life = (uint32_t)fmin(fmax(CAUTION / report->drift, 1), MAX_LIFE);
}

bool lists_recover(engine *e, const launch *halted, const control_block *report) {
    if (report->causes == SHOAL_CROWDED_LISTS) e->lists.crowded = true;
    else if (report->causes == SHOAL_STALE_LISTS) e->lists.life = MAX(halted->lists_age / 2, 1);
    else return false;
    return true;
}
