#include "worker/report.h"

#include "base/channel.h"
#include "base/clock.h"

#include <math.h>
#include <unistd.h>

/* Progress is reported at most this often. */
#define REPORT_SECONDS 0.002

static const runner *reporter;
static struct {
    uint64_t version;
    bool paused;
    double time;
} reported;

void report_start(const runner *r) { reporter = r; }

/* Takes over the message. */
static void report(json_t *message, const blob *attached) {
    if (reporter->program.engine) json_object_set_new(message, "state", runner_status(reporter));
    reported.version = reporter->version;
    reported.paused = reporter->paused;
    reported.time = clock_now();
    if (channel_send(CHANNEL_WORKER_FD, message, attached) != CHANNEL_OK) _exit(1);
    json_decref(message);
}

void report_answer(json_int_t id, fault *f, json_t *result, const blob *attached) {
    report(json_pack("{sIso*sO*}", "id", id, "error", f, "result", result), attached);
}

double report_progress(void) {
    if (reported.version == reporter->version && reported.paused == reporter->paused) return INFINITY;
    double wait = reported.time + REPORT_SECONDS - clock_now();
    if (wait > 0) return wait;
    report(json_object(), NULL);
    return INFINITY;
}
