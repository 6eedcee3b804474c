#pragma once

/* The main function of a worker process: it serves the daemon on CHANNEL_WORKER_FD until that closes. */
int worker_main(void);
