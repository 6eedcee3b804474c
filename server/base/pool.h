/* The threads that encode and write for a process. They start when needed, and last as long as it does. Only its main
 * thread may submit and collect. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>

typedef struct pool_job pool_job;

/* From pool_submit until `done`, the job and all that `run` touches belong to the pool. */
struct pool_job {
    void (*run)(pool_job *job);
    void (*done)(pool_job *job); /* From pool_collect. */
    const void *series; /* Unless it is NULL, jobs with the same one run in turn, and are collected in order. */
    bool after_all;     /* It starts once every earlier job has ended. */
    bool started;
    TAILQ_ENTRY(pool_job) entry;
};

/* Those that this process may use. */
unsigned pool_cores(void);
/* A descriptor that is readable while there is a job to collect. */
int pool_fd(void);
void pool_submit(pool_job *job);
/* Calls `done` for the jobs that have ended. */
void pool_collect(void);
/* Waits until there is no job left, and collects them. */
void pool_drain(void);
