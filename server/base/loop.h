/* The daemon's event loop. The daemon has one thread, so nothing in it takes a lock. */
#pragma once

#include <stdbool.h>

/* The owner keeps it alive and in place until loop_remove. */
typedef struct {
    int fd;
    void (*ready)(void *context); /* NULL only wakes the loop. */
    void *context;
} loop_watch;

/* A descriptor that is readable whenever loop_dispatch has work. */
int loop_fd(void);
void loop_add(loop_watch *watch);
/* Stops watching, and closes the descriptor. */
void loop_remove(loop_watch *watch);
/* Calls the watches that are ready. With `wait`, it first waits for one. */
void loop_dispatch(bool wait);

/* Makes `watch` a timer, and adds it. */
void loop_add_timer(loop_watch *watch);
/* The timer is ready from that many seconds on, until it is set again. INFINITY stops it. */
void loop_set_timer(const loop_watch *timer, double seconds);
bool loop_timer_is_set(const loop_watch *timer);

/* Dispatches while `busy` says so, but for no more than that many seconds, and only until *hurry is set. */
void loop_run_while(bool (*busy)(void), const bool *hurry, double seconds);
