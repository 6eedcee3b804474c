#include "worker/worker.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/pool.h"
#include "worker/commands.h"
#include "worker/ensemble.h"
#include "worker/report.h"
#include "worker/sandbox.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Requests are served for this long between two pieces, so that a flood of them can't starve the steps. */
#define TURN_SECONDS 0.004

/* Seats wait for one that is between two step calls, unless it has been quiet for this long. */
#define GATHER_SECONDS 0.05

/* A session, or one of a job's runs. */
typedef struct {
    blob *socket; /* NULL if the seat is free. */
    runner runner;
    json_int_t step_call; /* The request that a step call's end answers. */
    double heard;         /* When it last served a request or ended a step call. */
} seat;

typedef struct {
    seat seats[MODEL_MAX_MEMBERS];
    int seat_count, seated; /* Up to the last that was ever taken; and those that are. */
    ensemble ensemble;
    pictures pictures;
    const char *folder;
    bool confined;
} worker;

static void answer_step_call(seat *s) {
    if (!s->runner.step_ended) return;
    s->runner.step_ended = false;
    s->heard = clock_now();
    report_answer(s->step_call, s->runner.step_outcome, NULL, NULL);
}

/* Takes over the socket, unless there is no room. */
static void open_seat(worker *w, blob **socket) {
    int i = 0;
    while (i < MODEL_MAX_MEMBERS && w->seats[i].socket) i++;
    if (i == MODEL_MAX_MEMBERS || !*socket) return;
    w->seats[i].socket = *socket;
    report_seat(i, (*socket)->fd, &w->seats[i].runner);
    *socket = NULL;
    w->seated++;
    if (i == w->seat_count) w->seat_count++;
}

static void close_seat(worker *w, seat *s) {
    report_seat((int)(s - w->seats), -1, &s->runner);
    commands_vacate(&s->runner);
    answer_step_call(s);
    blob_free(&s->socket);
    w->seated--;
}

/* Listing the devices involves nothing of a user's, and may need the driver to create their nodes. */
static fault *confine(worker *w, json_t *request) {
    if (w->confined || json_string_is(json_object_get(request, "op"), "devices")) return NULL;
    TRY(sandbox_enter(w->folder));
    w->confined = true;
    return NULL;
}

static void obey(worker *w, seat *s, command *c) {
    c->id = report_id((int)(s - w->seats), json_integer_value(json_object_get(c->request, "id")));
    json_object_set_new(c->request, "id", json_integer(c->id));
    fault *f = confine(w, c->request);
    if (!f) f = commands_run(&s->runner, c);
    answer_step_call(s);
    if (c->answer == ANSWER_AFTER_STEPS) s->step_call = c->id;
    if (c->answer == ANSWER_NOW) report_answer(c->id, f, c->result, c->reply);
}

/* Serves one request, if there is one. */
static bool serve(worker *w, seat *s) {
    if (!s->socket || !pictures_have_room(&w->pictures)) return false;
    command c = {.pictures = &w->pictures};
    channel_result received = channel_receive(s->socket->fd, &c.request, &c.attached);
    if (received == CHANNEL_WAIT) return false;
    if (received == CHANNEL_CLOSED && w->seated == 1) _exit(0);
    ensemble_release(&w->ensemble, &s->runner);
    runner_collect(&s->runner, true);
    answer_step_call(s);
    if (received == CHANNEL_CLOSED) close_seat(w, s);
    else if (json_string_is(json_object_get(c.request, "op"), "seat")) open_seat(w, &c.attached);
    else obey(w, s, &c);
    json_decref(c.result);
    json_decref(c.request);
    blob_free(&c.attached);
    blob_free(&c.reply);
    s->heard = clock_now();
    return true;
}

/* Gives the seconds until there may be more to do. */
static double advance(worker *w) {
    runner *calling[MODEL_MAX_MEMBERS];
    int count = 0;
    double wait = INFINITY, heard = -INFINITY;
    for (int i = 0; i < w->seat_count; i++) {
        seat *s = &w->seats[i];
        if (!s->socket) continue;
        runner_collect(&s->runner, false);
        answer_step_call(s);
        wait = fmin(wait, report_progress(i));
        if (!s->runner.stepping) heard = fmax(heard, s->heard);
        if (s->runner.stepping && w->seat_count > 1) calling[count++] = &s->runner;
        else wait = fmin(wait, runner_advance(&s->runner, UINT64_MAX));
    }
    double gathering = heard + GATHER_SECONDS - clock_now();
    if (count && !w->ensemble.member_count && gathering > 0) return fmin(wait, gathering);
    return fmin(wait, ensemble_advance(&w->ensemble, calling, (size_t)count));
}

static void listen_for(worker *w, double seconds) {
    struct pollfd watched[MODEL_MAX_MEMBERS + 1];
    int count = w->seat_count;
    for (int i = 0; i < count; i++) {
        const blob *socket = pictures_have_room(&w->pictures) ? w->seats[i].socket : NULL;
        watched[i] = (struct pollfd){.fd = socket ? socket->fd : -1, .events = POLLIN};
    }
    watched[count] = (struct pollfd){.fd = pool_fd(), .events = POLLIN};
    struct timespec timeout = clock_span(fmin(seconds, 3600));
    if (ppoll(watched, (nfds_t)count + 1, &timeout, NULL) <= 0) return;
    pool_collect();
    for (int i = 0; i < count; i++) {
        double end = clock_now() + TURN_SECONDS;
        while (watched[i].revents && clock_now() < end && serve(w, &w->seats[i])) pool_collect();
    }
}

int worker_main(const char *folder) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "shoal-worker");
    prctl(PR_SET_TIMERSLACK, 5000UL); /* Fences are polled with short sleeps. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    static worker w;
    w.folder = folder;
    blob *socket = memory_checked(blob_adopt(CHANNEL_WORKER_FD));
    open_seat(&w, &socket);
    for (;;) listen_for(&w, advance(&w));
}
