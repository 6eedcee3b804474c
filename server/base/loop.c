#include "base/loop.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { CALLS_PER_DISPATCH = 8 };

int loop_fd(void) {
    static int fd = -1;
    if (fd < 0) fd = epoll_create1(EPOLL_CLOEXEC);
    return fd;
}

void loop_add(loop_watch *watch) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = watch};
    if (epoll_ctl(loop_fd(), EPOLL_CTL_ADD, watch->fd, &event) == 0) return;
    log_line("can't watch a descriptor: %s", strerror(errno));
    abort();
}

void loop_remove(loop_watch *watch) {
    epoll_ctl(loop_fd(), EPOLL_CTL_DEL, watch->fd, NULL);
    close(watch->fd);
    watch->fd = -1;
}

void loop_dispatch(bool wait) {
    /* One event at a time, because a callback may remove any other watch. */
    const loop_watch *waker = NULL;
    struct epoll_event event;
    for (int i = 0; i < CALLS_PER_DISPATCH && epoll_wait(loop_fd(), &event, 1, wait && i == 0 ? -1 : 0) == 1; i++) {
        const loop_watch *watch = event.data.ptr;
        if (watch == waker) break; /* It stays ready, and epoll has come round to it again. */
        if (watch->ready) watch->ready(watch->context);
        else waker = watch;
    }
}

void loop_add_timer(loop_watch *watch) {
    watch->fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    loop_add(watch);
}

void loop_set_timer(const loop_watch *timer, double seconds) {
    struct itimerspec when = {.it_value = clock_span(isinf(seconds) ? 0 : fmax(seconds, 2e-9))};
    timerfd_settime(timer->fd, 0, &when, NULL);
}

bool loop_timer_is_set(const loop_watch *timer) {
    struct itimerspec left;
    return timerfd_gettime(timer->fd, &left) == 0 && (left.it_value.tv_sec || left.it_value.tv_nsec);
}

void loop_run_while(bool (*busy)(void), const bool *hurry, double seconds) {
    loop_watch timer = {0};
    loop_add_timer(&timer);
    loop_set_timer(&timer, seconds);
    while (busy() && !*hurry && loop_timer_is_set(&timer)) loop_dispatch(true);
    loop_remove(&timer);
}
