#pragma once

/* The main function of a worker process: it serves the daemon on CHANNEL_WORKER_FD until that closes. It may write in
 * `folder`, if that isn't NULL. */
int worker_main(const char *folder);
