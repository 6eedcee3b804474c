#include "worker/report.h"

#include "base/channel.h"
#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* Progress is reported at most this often. */
#define REPORT_SECONDS 0.002

typedef struct {
    int fd;
    const runner *runner;
    uint64_t version;
    bool paused;
    double time;
} reporter;

static reporter reporters[MODEL_MAX_MEMBERS];

void report_seat(int seat, int fd, const runner *r) { reporters[seat] = (reporter){.fd = fd, .runner = r}; }

json_int_t report_id(int seat, json_int_t id) { return id * MODEL_MAX_MEMBERS + seat; }

/* Takes over the message. A socket that the daemon has closed shows as such when it is next read. */
static void report(reporter *to, json_t *message, const blob *attached) {
    json_auto_t *owned = message;
    if (to->fd < 0) return;
    if (to->runner->program.engine) json_object_set_new(owned, "state", runner_status(to->runner));
    to->version = to->runner->version;
    to->paused = to->runner->paused;
    to->time = clock_now();
    if (channel_send(to->fd, owned, attached) != CHANNEL_OK && errno != EPIPE && errno != ECONNRESET) _exit(1);
}

void report_answer(json_int_t id, fault *f, json_t *result, const blob *attached) {
    report(&reporters[id % MODEL_MAX_MEMBERS],
           json_pack("{sIso*sO*}", "id", id / MODEL_MAX_MEMBERS, "error", f, "result", result), attached);
}

double report_progress(int seat) {
    reporter *to = &reporters[seat];
    if (to->version == to->runner->version && to->paused == to->runner->paused) return INFINITY;
    double wait = to->time + REPORT_SECONDS - clock_now();
    if (wait > 0) return wait;
    report(to, json_object(), NULL);
    return INFINITY;
}
