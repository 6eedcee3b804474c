/* Spreads the pieces of one large job over the cores. Any thread may call it. */
#pragma once

#include "base/fault.h"

enum { CREW_MOST = 16 };

typedef fault *crew_task(void *context, size_t index);

/* Runs the task for each index below `count`, and waits. Of several faults it gives that of the lowest index. Tasks
 * after a fault may not run. */
fault *crew_run(size_t count, crew_task *task, void *context);
