#include "formats/crew.h"

#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

typedef struct {
    crew_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
} job;

typedef struct {
    job *job;
    pthread_t thread;
    size_t index;
    fault *failure;
} hand;

static void *work(void *context) {
    hand *h = context;
    job *j = h->job;
    while (!h->failure && (h->index = j->next++) < j->count) h->failure = j->task(j->context, h->index);
    if (h->failure) j->next = j->count;
    return NULL;
}

fault *crew_run(size_t count, crew_task *task, void *context) {
    job j = {task, context, count, 0};
    hand hands[CREW_MOST] = {{.job = &j}}, *first = hands;
    size_t wanted = MIN(MIN(count, pool_cores()), CREW_MOST), hired = 1;
    for (; hired < wanted; hired++) {
        hands[hired].job = &j;
        if (pthread_create(&hands[hired].thread, NULL, work, &hands[hired]) != 0) break;
    }
    work(hands);
    for (hand *h = hands + 1; h < hands + hired; h++) {
        pthread_join(h->thread, NULL);
        bool earlier = h->failure && (!first->failure || h->index < first->index);
        json_decref(earlier ? first->failure : h->failure);
        if (earlier) first = h;
    }
    return first->failure;
}
