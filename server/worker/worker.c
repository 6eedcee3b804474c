#include "worker/worker.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/pool.h"
#include "worker/commands.h"
#include "worker/report.h"
#include "worker/sandbox.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Requests are served for this long between two pieces, so that a flood of them can't starve the steps. */
#define TURN_SECONDS 0.004

typedef struct {
    runner runner;
    pictures pictures;
    json_int_t step_call; /* The request that a step call's end answers. */
    const char *folder;
    bool confined;
} worker;

static void answer_step_call(worker *w) {
    if (!w->runner.step_ended) return;
    w->runner.step_ended = false;
    report_answer(w->step_call, w->runner.step_outcome, NULL, NULL);
}

/* Listing the devices involves nothing of a user's, and may need the driver to create their nodes. */
static fault *confine(worker *w, json_t *request) {
    if (w->confined || json_string_is(json_object_get(request, "op"), "devices")) return NULL;
    TRY(sandbox_enter(w->folder));
    w->confined = true;
    return NULL;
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
    c.id = json_integer_value(json_object_get(c.request, "id"));
    fault *f = confine(w, c.request);
    if (!f) f = commands_run(&w->runner, &c);
    answer_step_call(w);
    if (c.answer == ANSWER_AFTER_STEPS) w->step_call = c.id;
    if (c.answer == ANSWER_NOW) report_answer(c.id, f, c.result, c.reply);
    json_decref(c.result);
    json_decref(c.request);
    blob_free(&c.attached);
    blob_free(&c.reply);
    return true;
}

int worker_main(const char *folder) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "shoal-worker");
    prctl(PR_SET_TIMERSLACK, 5000UL); /* Fences are polled with short sleeps. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    static worker w;
    w.folder = folder;
    report_start(&w.runner);
    for (;;) {
        runner_collect(&w.runner, false);
        answer_step_call(&w);
        double wait = report_progress();
        wait = fmin(wait, runner_advance(&w.runner));
        struct timespec timeout = clock_span(fmin(wait, 3600));
        struct pollfd watched[] = {{.fd = pictures_have_room(&w.pictures) ? CHANNEL_WORKER_FD : -1, .events = POLLIN},
                                   {.fd = pool_fd(), .events = POLLIN}};
        if (ppoll(watched, COUNT_OF(watched), &timeout, NULL) <= 0) continue;
        double end = clock_now() + TURN_SECONDS;
        do pool_collect();
        while (clock_now() < end && serve(&w));
    }
}
