#include "base/pool.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>

/* Even with few cores, a job that waits for a disk or a pipe must not hold up all others. */
enum { MIN_THREADS = 4, MAX_THREADS = 12 };

TAILQ_HEAD(job_list, pool_job);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t submitted = PTHREAD_COND_INITIALIZER;
/* The lock guards these three. */
static struct job_list open = TAILQ_HEAD_INITIALIZER(open), ended = TAILQ_HEAD_INITIALIZER(ended);
static unsigned open_count;
static unsigned threads, uncollected;
static int ended_fd = -1; /* Counts `ended`. */

unsigned pool_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : MAX_THREADS;
}

int pool_fd(void) {
    if (ended_fd < 0) ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);
    return ended_fd;
}

static bool may_start(const pool_job *job) {
    for (const pool_job *earlier = TAILQ_FIRST(&open); job->series && earlier != job;
         earlier = TAILQ_NEXT(earlier, entry))
        if (earlier->series == job->series) return false;
    return !job->started && (!job->after_all || job == TAILQ_FIRST(&open));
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
        if (open_count) pthread_cond_signal(&submitted); /* It may have held up more than one. */
    }
    return NULL;
}

void pool_submit(pool_job *job) {
    pool_fd();
    uncollected++;
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&open, job, entry);
    if (++open_count > threads && threads < MIN(MAX(pool_cores(), MIN_THREADS), MAX_THREADS))
        threads += pthread_create(&(pthread_t){0}, NULL, work, NULL) == 0;
    /* Without a thread or the descriptor, the job would never be answered. */
    if (!threads || ended_fd < 0) abort();
    pthread_cond_signal(&submitted);
    pthread_mutex_unlock(&lock);
}

void pool_collect(void) {
    while (eventfd_read(pool_fd(), &(eventfd_t){0}) == 0) {
        pthread_mutex_lock(&lock);
        pool_job *job = TAILQ_FIRST(&ended);
        TAILQ_REMOVE(&ended, job, entry);
        pthread_mutex_unlock(&lock);
        uncollected--;
        job->done(job);
    }
}

void pool_drain(void) {
    for (; uncollected; pool_collect()) poll(&(struct pollfd){.fd = pool_fd(), .events = POLLIN}, 1, -1);
}
