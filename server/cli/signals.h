/* The signals of a process that has workers. */
#pragma once

/* From now on the event loop reaps closed workers, and calls `stop` for SIGINT and SIGTERM. */
void signals_watch(void (*stop)(int number));
