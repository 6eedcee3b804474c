#include "worker/worker.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/pool.h"
#include "worker/commands.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Progress is reported at most this often. */
#define REPORT_SECONDS 0.002
/* Requests are served for this long between two pieces, so that a flood of them can't starve the steps. */
#define TURN_SECONDS 0.004

typedef struct {
    runner runner;
    pictures pictures;
    json_int_t step_call; /* The request that a step call's end answers. */
    struct {
        uint64_t version;
        bool paused;
        double time;
    } reported;
} worker;

/* Takes over the message, and adds the status. */
static void report(worker *w, json_t *message, const blob *attached) {
    if (w->runner.program.engine) json_object_set_new(message, "state", runner_status(&w->runner));
    w->reported.version = w->runner.version;
    w->reported.paused = w->runner.paused;
    w->reported.time = clock_now();
    if (channel_send(CHANNEL_WORKER_FD, message, attached) != CHANNEL_OK) _exit(1);
    json_decref(message);
}

static void answer_step_call(worker *w) {
    if (!w->runner.step_ended) return;
    w->runner.step_ended = false;
    report(w, json_pack("{sIso*}", "id", w->step_call, "error", w->runner.step_outcome), NULL);
}

static void answer_pictures(worker *w) {
    for (pictures_answer answer; pictures_collect(&w->pictures, &answer); blob_free(&answer.file))
        report(w, answer.message, answer.file);
}

/* Gives the seconds until a report that was held back is due. */
static double report_progress(worker *w) {
    if (w->reported.version == w->runner.version && w->reported.paused == w->runner.paused) return INFINITY;
    double wait = w->reported.time + REPORT_SECONDS - clock_now();
    if (wait > 0) return wait;
    report(w, json_object(), NULL);
    return INFINITY;
}

/* Serves one request, if there is one. */
static bool serve(worker *w) {
    if (!pictures_have_room(&w->pictures)) return false;
    command c = {.pictures = &w->pictures};
    channel_result received = channel_receive(CHANNEL_WORKER_FD, &c.request, &c.attached);
    if (received == CHANNEL_WAIT) return false;
    if (received == CHANNEL_CLOSED) _exit(0);
    runner_collect(&w->runner, true);
    answer_step_call(w);
    json_int_t id = json_integer_value(json_object_get(c.request, "id"));
    fault *f = commands_run(&w->runner, &c);
    answer_step_call(w);
    if (c.answer == ANSWER_AFTER_STEPS) w->step_call = id;
    if (c.answer == ANSWER_NOW) report(w, json_pack("{sIso*sO*}", "id", id, "error", f, "result", c.result), c.reply);
    json_decref(c.result);
    json_decref(c.request);
    blob_free(&c.attached);
    blob_free(&c.reply);
    return true;
}

int worker_main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "shoal-worker");
    prctl(PR_SET_TIMERSLACK, 5000UL); /* Fences are polled with short sleeps. */
    worker w = {0};
    for (;;) {
        runner_collect(&w.runner, false);
        answer_step_call(&w);
        double wait = report_progress(&w);
        wait = fmin(wait, runner_advance(&w.runner));
        struct timespec timeout = clock_span(fmin(wait, 3600));
        struct pollfd watched[] = {{.fd = pictures_have_room(&w.pictures) ? CHANNEL_WORKER_FD : -1, .events = POLLIN},
                                   {.fd = pool_fd(), .events = POLLIN}};
        if (ppoll(watched, COUNT_OF(watched), &timeout, NULL) <= 0) continue;
        double end = clock_now() + TURN_SECONDS;
        do answer_pictures(&w);
        while (clock_now() < end && serve(&w));
    }
}
