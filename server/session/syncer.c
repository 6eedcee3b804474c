#include "session/syncer.h"

#include "base/file.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/pool.h"

#include <math.h>
#include <stdlib.h>

#define DELAY_SECONDS 0.5

typedef struct {
    pool_job base;
    char *path;
} job;

/* Sets of paths. */
static json_t *waiting, *syncing;
static loop_watch timer;

static void sync_path(pool_job *base) {
    const char *path = ((job *)base)->path;
    json_auto_t *f = file_sync(path);
    if (f && file_exists(path)) log_line("%s", fault_message(f));
}

static void on_synced(pool_job *base) {
    AUTO_FREE job *j = (job *)base;
    json_object_del(syncing, j->path);
    if (json_is_true(json_object_get(waiting, j->path))) syncer_hurry();
    free(j->path);
}

void syncer_hurry(void) {
    const char *path;
    json_t *overdue;
    void *next;
    if (waiting) loop_set_timer(&timer, INFINITY);
    json_object_foreach_safe(waiting, next, path, overdue) {
        if (json_object_get(syncing, path)) {
            json_object_set_nocheck(waiting, path, json_true());
            continue;
        }
        job *j = memory_new(sizeof *j);
        *j = (job){{.run = sync_path, .done = on_synced}, memory_format("%s", path)};
        json_object_set_nocheck(syncing, path, json_null());
        json_object_del(waiting, j->path);
        pool_submit(&j->base);
    }
}

static void on_timer(void *unused) { syncer_hurry(); }

void syncer_note(const char *path) {
    if (!waiting) {
        waiting = json_object();
        syncing = json_object();
        timer.ready = on_timer;
        loop_add_timer(&timer);
    }
    if (json_object_get(waiting, path)) return;
    if (!loop_timer_is_set(&timer)) loop_set_timer(&timer, DELAY_SECONDS);
    json_object_set_nocheck(waiting, path, json_false());
}

static void remove_path(pool_job *base) { file_remove(((job *)base)->path); }

static void on_removed(pool_job *base) {
    free(((job *)base)->path);
    free(base);
}

void syncer_remove(const char *path) {
    job *j = memory_new(sizeof *j);
    *j = (job){{.run = remove_path, .done = on_removed}, memory_format("%s", path)};
    pool_submit(&j->base);
}
