/* The daemon's jobs. Each has a folder in the state folder, and one at a time runs as a `shoal run` process. */
#pragma once

#include "session/link.h"

typedef struct queue_job queue_job;

/* Takes up the jobs that the last daemon left. `device` is the daemon's --device, or NULL, and must last. */
void queue_start(const char *device);
/* Asks the running job to write its checkpoints and end, and refuses those that are being checked. */
void queue_stop(void);
/* Waits for that. Once *hurry is set, the job does without its checkpoints. */
void queue_wait(const bool *hurry);

/* Has a process check the job file, which must last until `done`, and then queues it. The result is queue_json. */
fault *queue_submit(blob *file, link_callback *done, void *context);
fault *queue_find(const char *id, queue_job **j);
json_t *queue_json(const queue_job *j);
json_t *queue_list_json(void);
/* The folder of its output. The caller frees the path. */
char *queue_output(const queue_job *j);
bool queue_has_ended(const queue_job *j);
/* For a job that has not ended. */
fault *queue_cancel(queue_job *j);
/* For one that has. */
fault *queue_remove(queue_job *j);
