#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>

enum { MAX_THREADS = 12 };

TAILQ_HEAD(job_list, pool_job);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t submitted = PTHREAD_COND_INITIALIZER;
/* The lock guards these three. */
static struct job_list open = TAILQ_HEAD_INITIALIZER(open), ended = TAILQ_HEAD_INITIALIZER(ended);
static unsigned open_count;
static unsigned threads;
static int ended_fd = -1; /* Counts `ended`. */

unsigned pool_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : MAX_THREADS;
}

int pool_fd(void) { return ended_fd; }

static bool may_start(const pool_job *job) {
    for (const pool_job *earlier = TAILQ_FIRST(&open); job->series && earlier != job;
         earlier = TAILQ_NEXT(earlier, entry))
        if (earlier->series == job->series) return false;
    return !job->started;
}

static void *work(void *unused) {
    pthread_setname_np(pthread_self(), "shoal-pool");
    pthread_mutex_lock(&lock);
    for (;;) {
        pool_job *job = TAILQ_FIRST(&open);
        while (job && !may_start(job)) job = TAILQ_NEXT(job, entry);
        if (!job) {
            pthread_cond_wait(&submitted, &lock);
            continue;
        }
        job->started = true;
        pthread_mutex_unlock(&lock);
        job->run(job);
        pthread_mutex_lock(&lock);
        TAILQ_REMOVE(&open, job, entry);
        TAILQ_INSERT_TAIL(&ended, job, entry);
        open_count--;
        eventfd_write(ended_fd, 1);
    }
    return NULL;
}

void pool_submit(pool_job *job) {
    if (ended_fd < 0) ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&open, job, entry);
    if (++open_count > threads && threads < MIN(pool_cores(), MAX_THREADS))
        threads += pthread_create(&(pthread_t){0}, NULL, work, NULL) == 0;
    /* Without a thread or the descriptor, the job would never be answered. */
    if (!threads || ended_fd < 0) abort();
    pthread_cond_signal(&submitted);
    pthread_mutex_unlock(&lock);
}

pool_job *pool_collect(void) {
    if (eventfd_read(ended_fd, &(eventfd_t){0}) != 0) return NULL;
    pthread_mutex_lock(&lock);
    pool_job *job = TAILQ_FIRST(&ended);
    TAILQ_REMOVE(&ended, job, entry);
    pthread_mutex_unlock(&lock);
    return job;
}
