#include "base/channel.h"
#include "base/clock.h"
#include "batch/batch.h"
#include "batch/child.h"
#include "batch/folder.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "session/devices.h"
#include "session/link.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *path, *out, *shard, *device, *jobs, *checkpoint_every, *watchdog, *check;
    const char *uploads; /* Set by a daemon, which listens at CHANNEL_WORKER_FD. */
} run_options;

static run_options given;
static int stop_signal;

static void on_stop(int number) {
    if (stop_signal) _Exit(CHILD_SIGNALLED + number);
    stop_signal = number;
}

static fault *read_options(const run_options *o, batch_desc *desc) {
    double workers = 0;
    *desc = (batch_desc){.out = o->out, .checkpoint_seconds = NAN, .stop = &stop_signal};
    if (!o->check && (!o->out || !*o->out))
        return fault_new(FAULT_bad_request, "give the folder for the output with --out DIR");
    TRY(cli_number(o->jobs, "--jobs", &(check_rule){.kind = CHECK_WHOLE, .min = 1, .max = BATCH_MAX_WORKERS},
                   &workers));
    TRY(cli_number(o->checkpoint_every, "--checkpoint-every",
                   &(check_rule){.kind = CHECK_NUMBER, .min = 0.01, .max = 1e9}, &desc->checkpoint_seconds));
    TRY(cli_set_watchdog(o->watchdog));
    desc->workers = (size_t)workers;
    return shard_choose(o->shard, &desc->shard);
}

static fault *check(const run_options *o, job *j, const batch_desc *desc) {
    TRY(batch_check(j, desc));
    if (!o->uploads) {
        if (!stop_signal) printf("%s: ok, %zu %s\n", o->path, j->sweep.runs, j->sweep.runs == 1 ? "run" : "runs");
        return NULL;
    }
    json_auto_t *message = job_title(j);
    json_object_set_new(message, "runs",
                        json_pack("{sIsisi}", "total", (json_int_t)j->sweep.runs, "done", 0, "failed", 0));
    channel_send(CHANNEL_WORKER_FD, message, NULL);
    return NULL;
}

static void print_outcome(const run_options *o, const progress *p, double seconds) {
    printf("%zu of %zu %s done", p->done, p->total, p->total == 1 ? "run" : "runs");
    if (p->failed) printf(", %zu failed", p->failed);
    if (p->done + p->failed < p->total) printf(". Stopped; the same command goes on from here.\n");
    else printf(" in %.1f s. See %s/" FOLDER_RESULTS " and " FOLDER_REPORT ".\n", seconds, o->out);
}

static fault *run(const run_options *o, progress *outcome) {
    double start = clock_now();
    batch_desc desc;
    AUTO_JOB job j = {0};
    TRY(read_options(o, &desc));
    TRY(job_read(o->path, o->uploads, &j));
    TRY(devices_load(NULL));
    /* A daemon's device is only its default. */
    json_t *wanted = json_object_get(j.document, "device");
    json_auto_t *device = o->device && !(wanted && o->uploads) ? json_string(o->device) : json_incref(wanted);
    desc.device = device;
    if (o->check) return check(o, &j, &desc);
    progress_start(o->uploads);
    TRY(batch_run(&j, &desc, outcome));
    if (!o->uploads) print_outcome(o, outcome, clock_now() - start);
    return NULL;
}

static int run_job(void) {
    signals_watch(on_stop);
    progress outcome = {0};
    fault *f = run(&given, &outcome);
    link_reap(true);
    if (f && given.uploads) {
        json_auto_t *message = json_pack("{so}", "error", f);
        channel_send(CHANNEL_WORKER_FD, message, NULL);
        return EXIT_FAILURE;
    }
    if (f) return cli_finish(f);
    if (stop_signal && (given.check || outcome.done + outcome.failed < outcome.total))
        return CHILD_SIGNALLED + stop_signal;
    return outcome.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const cli_option options[] = {
    {"out", "DIR", "Where to write. If it holds a part of this job's output, the job goes on", &given.out},
    {"shard", "I/N", "Take runs I, I+N, ... (default: from a Slurm array or a Kubernetes job)", &given.shard},
    {"device", "D", "An index, a UUID, gpu or cpu (default: every allotted GPU, or else software)", &given.device},
    {"jobs", "N", "Runs at a time (default: one a device, or several if they are small)", &given.jobs},
    {"checkpoint-every", "S", "Seconds between checkpoints (default: 15, or more if they are slow)",
     &given.checkpoint_every},
    CLI_WATCHDOG_OPTION(given.watchdog),
    {"check", NULL, "Only check the job, compile its code and count its runs", &given.check},
    {"uploads", "DIR", NULL, &given.uploads},
    {0},
};

const cli_command cli_run = {
    .name = "run",
    .arguments = "JOB.json --out DIR [OPTIONS]",
    .summary = "Run a job without a daemon, and write its frames, results.csv and report.html",
    .options = options,
    .operand = &given.path,
    .run = run_job,
};
