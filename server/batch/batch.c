#include "batch/batch.h"

#include "base/clock.h"
#include "base/loop.h"
#include "base/pool.h"
#include "batch/lane.h"
#include "batch/report.h"
#include "batch/results.h"
#include "session/devices.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A run of at most this many particles or pixels leaves room for others on its device. */
enum { SMALL_ON_GPU = 1 << 18, SMALL_IN_SOFTWARE = 1 << 12, WORKERS_ON_DEVICE = 4 };
/* Runs that can step together share a worker, as many as have about this many particles in all. */
enum { TROUPE_ON_GPU = 1 << 19, TROUPE_IN_SOFTWARE = 1 << 13 };

/* While runs end, the table is rewritten this often, or less often if that takes more than its share of the time. */
#define TABLE_SECONDS 1.0
#define TABLE_SHARE 0.01

typedef struct {
    job *job;
    const batch_desc *desc;
    folder folder;
    lane *lanes;
    size_t lane_count, workers;                    /* The latter is how many may work without sharing a worker. */
    size_t *waiting, first_waiting, waiting_count; /* A ring of the runs that no lane has taken. */
    double retry_time;                             /* Until then, all of those are in the hands of other processes. */
    progress ended;                                /* Without the runs that are under way. */
    loop_watch timer;
    double table_due;
    bool table_stale;
} batch;

static size_t run_at(const batch *b, size_t place) { return b->desc->shard.index + place * b->desc->shard.count; }

static double work_of(const job *j, size_t run) {
    json_auto_t *keys = job_keys(j, run);
    return (json_number_at(keys, "steps") - (double)j->first_step + 1) * fmax(job_size(j, keys), 1);
}

static fault *choose_devices(json_t *choice, json_t *chosen) {
    json_t *device;
    TRY(devices_choose(choice, &device));
    json_array_append(chosen, device);
    if (choice && !json_string_is(choice, "gpu")) return NULL;
    json_auto_t *all = devices_json();
    for (size_t i = 0; i < json_array_size(json_object_get(all, "devices")); i++) {
        json_auto_t *index = json_integer((json_int_t)i);
        TRY(devices_choose(index, &device));
        if (!devices_is_software(device) && device != json_array_get(chosen, 0)) json_array_append(chosen, device);
    }
    return NULL;
}

/* The size of the shard's largest run. That of a starting state is not known yet. */
static double largest_size(const batch *b) {
    double largest = 1;
    for (size_t place = 0; place < b->ended.total; place++) {
        json_auto_t *keys = job_keys(b->job, run_at(b, place));
        largest = fmax(largest, json_object_get(keys, "state") ? INFINITY : job_size(b->job, keys));
    }
    return largest;
}

/* Gives whether the lanes of a device share a worker. */
static bool count_lanes(batch *b, json_t *devices) {
    bool software = devices_is_software(json_array_get(devices, 0));
    double size = largest_size(b);
    size_t count = json_array_size(devices), asked = b->desc->workers;
    b->workers = size > (software ? SMALL_IN_SOFTWARE : SMALL_ON_GPU)
                     ? count
                     : MAX(count, MIN(count * WORKERS_ON_DEVICE, pool_cores()));
    size_t seats = (size_t)fmin((software ? TROUPE_IN_SOFTWARE : TROUPE_ON_GPU) / size, MODEL_MAX_MEMBERS);
    size_t together = MIN(asked ? MIN(asked, count * MODEL_MAX_MEMBERS) : count * seats, b->ended.total);
    bool shares = b->job->model->joins && size <= MODEL_SMALL_COUNT && seats > 1 && together > count;
    if (asked) b->workers = shares ? MIN(asked, b->workers) : asked;
    b->lane_count = shares ? together : b->workers;
    return shares;
}

static fault *open_lanes(batch *b) {
    json_auto_t *devices = json_array();
    TRY(choose_devices(b->desc->device, devices));
    b->ended.total = shard_runs(b->desc->shard, b->job->sweep.runs);
    bool shares = count_lanes(b, devices);
    b->lanes = memory_new(b->lane_count * sizeof *b->lanes);
    for (size_t i = 0; i < b->lane_count; i++)
        b->lanes[i] = (lane){.job = b->job,
                             .device = json_array_get(devices, i % json_array_size(devices)),
                             .checkpoint_seconds = b->desc->checkpoint_seconds,
                             .out = b->desc->out,
                             .shares = shares};
    return NULL;
}

static void close_batch(batch *b) {
    for (size_t i = 0; i < b->lane_count; i++) lane_close(&b->lanes[i]);
    free(b->lanes);
    free(b->waiting);
    json_decref(b->ended.failure);
    folder_close(&b->folder);
}

/* What depends on the machine, or on the run's size, is left for that run to meet. */
static fault *try_first_run(batch *b) {
    lane *l = b->lanes;
    lane_try(l, b->ended.total ? run_at(b, 0) : 0);
    while (l->phase != LANE_ENDED && !*b->desc->stop) loop_dispatch(true);
    fault *f = l->run.fault;
    f = f && fault_status(f) < 500 && fault_code_of(f) != FAULT_does_not_fit ? json_incref(f) : NULL;
    if (l->phase != LANE_ENDED) lane_stop(l);
    lane_clear(l);
    return f;
}

fault *batch_check(job *j, const batch_desc *desc) {
    __attribute__((cleanup(close_batch))) batch b = {.job = j, .desc = desc};
    TRY(open_lanes(&b));
    return try_first_run(&b);
}

static void add_waiting(batch *b, size_t run) {
    b->waiting[(b->first_waiting + b->waiting_count++) % b->ended.total] = run;
}

static bool skip_if_done(batch *b, size_t run) {
    if (!folder_run_is_done(&b->folder, run)) return false;
    b->ended.done++;
    b->ended.earlier += work_of(b->job, run);
    return true;
}

static void list_waiting(batch *b) {
    b->waiting = memory_new((b->ended.total + 1) * sizeof *b->waiting);
    for (size_t place = 0; place < b->ended.total; place++) {
        b->ended.work += work_of(b->job, run_at(b, place));
        if (!skip_if_done(b, run_at(b, place))) add_waiting(b, run_at(b, place));
    }
}

/* Gives an idle lane the next run that no other process has. */
static void feed(batch *b, lane *l) {
    for (size_t left = clock_now() < b->retry_time ? 0 : b->waiting_count; left; left--) {
        size_t run = b->waiting[b->first_waiting++ % b->ended.total];
        b->waiting_count--;
        if (!folder_take_run(&b->folder, run)) {
            add_waiting(b, run);
        } else if (skip_if_done(b, run)) {
            folder_release_run(&b->folder, run);
        } else {
            lane_start(l, &b->folder, run);
            return;
        }
        if (left == 1) b->retry_time = clock_now() + PROGRESS_SECONDS;
    }
}

static json_t *describe(const lane *l, fault *f) {
    return json_pack("{sssOsO*}", "status", f ? "failed" : "done", "device", json_object_get(l->device, "name"),
                     "error", f);
}

static fault *write_success(batch *b, const lane *l) {
    json_auto_t *result = describe(l, NULL), *means = NULL;
    TRY(json_incref(l->run.fault));
    TRY(results_average(b->job, &b->folder, l->run.index, json_number_at(l->run.start.keys, "average_from"), &means));
    json_object_update_new(result, json_pack("{sO*sO}", "final", l->run.measures, "mean", means));
    return folder_write_result(&b->folder, l->run.index, result, false);
}

static void write_failure(batch *b, const lane *l, fault *why) {
    AUTO_FREE char *heading = memory_format("run %zu failed", l->run.index);
    json_auto_t *told = inputs_blame(json_copy(why), heading);
    progress_say("%s", fault_message(told));
    if (!b->ended.failure) b->ended.failure = json_incref(told);
    json_auto_t *result = describe(l, why);
    json_auto_t *f = folder_write_result(&b->folder, l->run.index, result, l->run.resumable);
    if (f) progress_say("run %zu: %s", l->run.index, fault_message(f));
}

/* Adds the share of a lane's run that is behind it. */
static void add_work(progress *p, const lane *l, double share) {
    double work = work_of(l->job, l->run.index), earlier = lane_share(l, l->run.resumed_clock);
    p->earlier += work * earlier;
    p->fresh += work * (share - earlier);
}

static void collect(batch *b, lane *l) {
    if (*b->desc->stop && l->run.resumable) {
        add_work(&b->ended, l, lane_share(l, l->run.clock));
    } else if (l->shared && l->run.fault && fault_code_of(l->run.fault) == FAULT_worker_failed) {
        /* Any of the worker's runs may be to blame, so from now on each gets a worker to itself. */
        for (size_t i = 0; i < b->lane_count; i++) b->lanes[i].shares = false;
        add_waiting(b, l->run.index);
    } else {
        json_auto_t *f = write_success(b, l);
        if (f) write_failure(b, l, f);
        ++*(f ? &b->ended.failed : &b->ended.done);
        add_work(&b->ended, l, 1);
        b->table_stale = true;
    }
    folder_release_run(&b->folder, l->run.index);
    lane_clear(l);
}

static fault *write_shared_files(batch *b, bool leaving) {
    json_auto_t *results = results_collect(b->job, &b->folder);
    TRY(results_write(b->job, &b->folder, results));
    return leaving && folder_leave(&b->folder) ? report_write(b->job, &b->folder, results) : NULL;
}

/* The report is left to the last process that leaves the folder. */
static fault *publish(batch *b, bool leaving) {
    double start = clock_now();
    TRY(folder_take_table(&b->folder));
    fault *f = write_shared_files(b, leaving);
    folder_release_table(&b->folder);
    b->table_due = clock_now() + fmax(TABLE_SECONDS, (clock_now() - start) / TABLE_SHARE);
    b->table_stale = false;
    return f;
}

static void on_tick(void *context) {
    batch *b = context;
    progress now = b->ended;
    for (const lane *l = b->lanes; l < b->lanes + b->lane_count; l++)
        if (l->phase != LANE_IDLE) add_work(&now, l, lane_share(l, l->run.clock));
    if (b->table_stale && clock_now() >= b->table_due) json_decref(publish(b, false));
    progress_show(&now, false);
    loop_set_timer(&b->timer, fmin(PROGRESS_SECONDS, b->desc->checkpoint_seconds));
}

/* Gives whether the lane is busy. */
static bool tend(batch *b, lane *l) {
    for (;;) {
        if (*b->desc->stop) lane_stop(l);
        if (l->phase == LANE_ENDED) collect(b, l);
        if (l->phase == LANE_IDLE && !*b->desc->stop && (l->shares || l < b->lanes + b->workers)) feed(b, l);
        lane_tend(l);
        if (l->phase != LANE_ENDED) return l->phase != LANE_IDLE;
    }
}

static void work(batch *b) {
    b->timer = (loop_watch){.ready = on_tick, .context = b};
    loop_add_timer(&b->timer);
    on_tick(b);
    for (;;) {
        bool busy = false;
        for (lane *l = b->lanes; l < b->lanes + b->lane_count; l++) busy |= tend(b, l);
        if (!busy && (!b->waiting_count || *b->desc->stop)) break;
        loop_dispatch(true);
    }
    loop_remove(&b->timer);
    progress_show(&b->ended, true);
}

/* A worker can only be allowed into a folder that exists when it starts. If the trial fails, nothing is left. */
static fault *try_in_folder(batch *b) {
    AUTO_FREE char *existing = memory_format("%s", b->desc->out), *path = memory_format("%s", b->desc->out);
    int missing = 0;
    for (char *at = existing; !file_exists(at) && strcmp(at, ".") != 0; at = dirname(at)) missing++;
    fault *f = file_make_folder(path, FILE_SHARED);
    if (!f) f = try_first_run(b);
    for (char *at = path; (f || *b->desc->stop) && missing--; at = dirname(at)) rmdir(at);
    return f;
}

fault *batch_run(job *j, const batch_desc *desc, progress *outcome) {
    __attribute__((cleanup(close_batch))) batch b = {.job = j, .desc = desc};
    TRY(open_lanes(&b));
    *outcome = b.ended;
    /* Whoever claimed it has tried the same job. */
    if (!folder_is_claimed(desc->out)) TRY(try_in_folder(&b));
    if (*desc->stop) return NULL;
    TRY(folder_open(desc->out, j, &b.folder));
    list_waiting(&b);
    work(&b);
    *outcome = b.ended;
    outcome->failure = NULL;
    return publish(&b, true);
}
