#pragma once

/* The main function of a worker process: it serves the daemon on CHANNEL_WORKER_FD and the sockets that come through
 * it, until all have closed. It may write in `folder`, if that isn't NULL. */
int worker_main(const char *folder);
