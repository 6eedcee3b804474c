/* Prometheus's text format. docs/deploy.md lists the metrics. Nothing here waits for a worker. */
#include "api/metrics.h"

#include "api/handlers.h"
#include "base/file.h"
#include "base/version.h"
#include "batch/queue.h"
#include "session/devices.h"
#include "stream/stream.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_LIMIT = 600 };

static uint64_t answers[STATUS_LIMIT];

void metrics_count_answer(unsigned status) {
    if (status < STATUS_LIMIT) answers[status]++;
}

static void declare(FILE *out, const char *name, const char *help) {
    const char *last = strrchr(name, '_');
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, strcmp(last, "_total") == 0 ? "counter" : "gauge");
}

/* Takes over the labels, an object of strings, or NULL. */
static void sample(FILE *out, const char *name, json_t *labels, double value) {
    const char *key, *separator = "{";
    json_t *text;
    fputs(name, out);
    json_object_foreach(labels, key, text) {
        fprintf(out, "%s%s=\"", separator, key);
        for (const char *c = json_string_value(text); *c; c++)
            fprintf(out, strchr("\\\"\n", *c) ? "\\%c" : "%c", *c == '\n' ? 'n' : *c);
        fputc('"', out);
        separator = ",";
    }
    fprintf(out, "%s %.16g\n", labels ? "}" : "", value);
    json_decref(labels);
}

static void single(FILE *out, const char *name, const char *help, double value) {
    declare(out, name, help);
    sample(out, name, NULL, value);
}

static void count_by_status(FILE *out, const char *name, const char *help, json_t *list, const char *const *statuses) {
    declare(out, name, help);
    for (; *statuses; statuses++) {
        size_t count = 0;
        for (size_t i = 0; i < json_array_size(list); i++)
            count += json_string_is(json_object_get(json_array_get(list, i), "status"), *statuses);
        sample(out, name, json_pack("{ss}", "status", *statuses), (double)count);
    }
}

static void write_identity(FILE *out) {
    declare(out, "shoal_build_info", "Always 1, with the version as a label.");
    sample(out, "shoal_build_info", json_pack("{ss}", "version", SHOAL_VERSION), 1);
    declare(out, "shoal_device_info", "Always 1, for each device that sessions can use.");
    json_auto_t *devices = devices_json();
    size_t i;
    json_t *device;
    json_array_foreach(json_object_get(devices, "devices"), i, device) {
        sample(out, "shoal_device_info",
               json_pack("{soss*ss*ss*}", "device", json_sprintf("%zu", i), "name", json_string_at(device, "name"),
                         "kind", json_string_at(device, "kind"), "driver", json_string_at(device, "driver")),
               1);
    }
}

static void write_sessions(FILE *out) {
    static const struct {
        const char *name, *key, *help;
    } gauges[] = {
        {"shoal_session_step", "step", "The step that a session has reached."},
        {"shoal_session_steps_per_second", "steps_per_second", "Its speed over the last half second."},
        {"shoal_session_particles", "alive", "Its living particles."},
        {"shoal_session_gpu_bytes", "gpu_bytes", "The size of its buffers on the device."},
    };
    json_auto_t *listing = session_list_json();
    json_t *sessions = json_object_get(listing, "sessions"), *s;
    count_by_status(out, "shoal_sessions", "Sessions by status.", sessions,
                    (const char *[]){"running", "paused", "failed", NULL});
    for (size_t g = 0, i; g < COUNT_OF(gauges); g++) {
        declare(out, gauges[g].name, gauges[g].help);
        json_array_foreach(sessions, i, s) {
            json_t *device = json_object_get(s, "device");
            sample(out, gauges[g].name,
                   json_pack("{ssss*so*}", "session", json_string_at(s, "name"), "model", json_string_at(s, "model"),
                             "device",
                             json_is_object(device) ? json_sprintf("%.0f", json_number_at(device, "index")) : NULL),
                   json_number_at(s, gauges[g].key));
        }
    }
}

static void write_traffic(FILE *out) {
    stream_totals streams = stream_count();
    single(out, "shoal_viewers", "Open streams.", (double)streams.viewers);
    single(out, "shoal_stream_frames_total", "Frames sent to viewers.", (double)streams.frames);
    single(out, "shoal_stream_bytes_total", "The payloads of those frames.", (double)streams.bytes);
    declare(out, "shoal_http_responses_total", "Answers to REST requests, by status code.");
    for (int status = 0; status < STATUS_LIMIT; status++)
        if (answers[status] || status == MHD_HTTP_INTERNAL_SERVER_ERROR)
            sample(out, "shoal_http_responses_total", json_pack("{so}", "code", json_sprintf("%d", status)),
                   (double)answers[status]);
}

static double resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *pages = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file) fclose(file);
    return pages ? strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

static void write_process(FILE *out) {
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    single(out, "process_cpu_seconds_total", "CPU time of the daemon, without its workers.",
           (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec);
    single(out, "process_resident_memory_bytes", "Its resident memory.", resident_bytes());
    json_auto_t *open = file_list("/proc/self/fd");
    single(out, "process_open_fds", "Its open descriptors.", (double)json_array_size(open));
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    single(out, "process_max_fds", "The most that it may open.", (double)limit.rlim_cur);
}

fault *metrics_get(request *r) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    write_identity(out);
    write_sessions(out);
    json_auto_t *jobs = queue_list_json();
    count_by_status(out, "shoal_jobs", "Jobs by status.", json_object_get(jobs, "jobs"),
                    (const char *[]){"queued", "running", "done", "failed", "cancelled", NULL});
    write_traffic(out);
    write_process(out);
    fclose(out);
    return request_send_bytes(r, "text/plain; version=0.0.4; charset=utf-8", text, size);
}
