#include "batch/progress.h"

#include "base/channel.h"
#include "base/clock.h"
#include "base/json.h"

#include <math.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define FIRST_LINE_SECONDS 5.0
#define MAX_LINE_SECONDS 300.0
#define CLEAR_LINE "\r\033[K"

enum { BAR_WIDTH = 30 };

static bool to_daemon, to_terminal;
static double started, next_line;
/* The speed is measured from the first sign of work, so that compiling doesn't count. */
static struct { double time, fresh; } first_work;

void progress_start(bool managed) {
    to_daemon = managed;
    to_terminal = !managed && isatty(STDERR_FILENO);
    started = clock_now();
    next_line = started + FIRST_LINE_SECONDS;
}

void progress_say(const char *format, ...) {
    char text[1400];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "%s%s\n", to_terminal ? CLEAR_LINE : "", text);
}

/* NAN while it can't be told. */
static double seconds_left(const progress *p) {
    double now = clock_now();
    if (first_work.fresh == 0) {
        first_work.time = now;
        first_work.fresh = p->fresh;
    }
    if (now < first_work.time + 1 || p->fresh <= first_work.fresh) return NAN;
    return ceil(fmax(p->work - p->earlier - p->fresh, 0) * (now - first_work.time) / (p->fresh - first_work.fresh));
}

static char *describe(const progress *p, double share, double left) {
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    fprintf(out, "%3d%%  %zu of %zu %s done", (int)(100 * share), p->done, p->total, p->total == 1 ? "run" : "runs");
    if (p->failed) fprintf(out, ", %zu failed", p->failed);
    if (left >= 3600) fprintf(out, ", %.0f h %02.0f min left", floor(left / 3600), floor(fmod(left, 3600) / 60));
    else if (left >= 60) fprintf(out, ", %.0f min %02.0f s left", floor(left / 60), fmod(left, 60));
    else if (left >= 0) fprintf(out, ", %.0f s left", left);
    fclose(out);
    return text;
}

static void draw_bar(double share, const char *text) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '-';
    AUTO_FREE char *line = memory_format("[%s] %s", bar, text);
    fprintf(stderr, CLEAR_LINE "%.*s", window.ws_col - 1, line);
}

void progress_show(const progress *p, bool last) {
    double share = p->work > 0 ? fmin((p->earlier + p->fresh) / p->work, 1) : 1, left = seconds_left(p);
    AUTO_FREE char *text = describe(p, share, left);
    if (to_daemon) {
        json_auto_t *message =
            json_pack("{s{sIsIsI}soso}", "runs", "total", (json_int_t)p->total, "done", (json_int_t)p->done, "failed",
                      (json_int_t)p->failed, "progress", json_from_double(floor(1e4 * share) / 1e4), "seconds_left",
                      json_from_double(left));
        if (last) json_object_set(message, "error", p->failure);
        channel_send(CHANNEL_WORKER_FD, message, NULL);
    } else if (to_terminal) {
        if (last) fputs(CLEAR_LINE, stderr);
        else draw_bar(share, text);
    } else if (!last && clock_now() >= next_line) {
        progress_say("%s", text);
        next_line = clock_now() + fmin(clock_now() - started, MAX_LINE_SECONDS);
    }
}
