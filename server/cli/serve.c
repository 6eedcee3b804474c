#include "api/access.h"
#include "api/clients.h"
#include "api/http.h"
#include "api/listener.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/pool.h"
#include "base/shell.h"
#include "base/version.h"
#include "batch/queue.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "session/compiler.h"
#include "session/demo.h"
#include "session/devices.h"
#include "session/home.h"
#include "session/store.h"
#include "stream/stream.h"
#include "worker/sandbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#define DEFAULT_LISTEN "127.0.0.1:8470"

/* Enough for every connection, viewer and frame at once. libwebsockets sizes its tables by this limit. */
enum { DESCRIPTORS = 8192 };

typedef struct {
    const char *listen, *state_dir, *device, *demo, *no_auth, *replay_seconds, *watchdog, *transfer_memory;
} serve_options;

static serve_options given;

/* A second signal cuts the last checkpoints short. */
static bool stopping, hurrying;

static void on_stop(int number) { *(stopping ? &hurrying : &stopping) = true; }

static void prepare_process(void) {
    signals_watch(on_stop);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
}

static fault *find_state_dir(const char *chosen, char **folder) {
    const char *state_home = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (chosen && *chosen) *folder = memory_format("%s", chosen);
    else if (!chosen && state_home && *state_home == '/') *folder = memory_format("%s/shoal", state_home);
    else if (!chosen && home && *home) *folder = memory_format("%s/.local/state/shoal", home);
    else return fault_new(FAULT_bad_value, "there is no folder for the daemon's state; give one with --state-dir");
    return NULL;
}

static fault *load_devices(void) {
    fault *f = devices_load(given.device);
    json_auto_t *findings = devices_diagnose();
    for (size_t i = 0; i < json_array_size(findings); i++)
        log_line("%s", json_string_value(json_array_get(findings, i)));
    return f;
}

static void print_welcome(const char *authority, json_t *device) {
    const char *token = access_token();
    printf("Shoal " SHOAL_VERSION " is listening on http://%s\n", authority);
    printf("  Device:  %s%s\n", json_string_at(device, "name"),
           devices_is_software(device) ? " (software on the CPU, far slower than a GPU)" : "");
    printf("  Viewer:  http://%s/%s", authority, token ? "#token=" : "");
    for (const char *c = token; c && *c; c++) printf(strchr("+/=", *c) ? "%%%02X" : "%c", *c);
    AUTO_FREE char *url = memory_format("http://%s/v1/sessions", authority);
    AUTO_FREE char *word = shell_word(url);
    printf("\n  Try:     %s %s\n", access_curl(), word);
    fflush(stdout);
}

static fault *set_limits(void) {
    double replay_seconds = SESSION_REPLAY_SECONDS, transfer_memory = (double)memory_host_bytes() / 2 / 0x1p20;
    TRY(cli_number(given.replay_seconds, "--replay-seconds", &(check_rule){.kind = CHECK_NUMBER, .max = 1e6},
                   &replay_seconds));
    TRY(cli_number(given.transfer_memory, "--transfer-memory", &(check_rule){.kind = CHECK_WHOLE, .min = 1, .max = 1e9},
                   &transfer_memory));
    session_limit_replay(replay_seconds);
    clients_memory = (size_t)transfer_memory << 20;
    return cli_set_watchdog(given.watchdog);
}

static fault *start(void) {
    listener l;
    AUTO_FREE char *state_dir = NULL;
    json_t *device;
    TRY(set_limits());
    TRY(listener_open(given.listen ? given.listen : DEFAULT_LISTEN, given.no_auth, &l));
    AUTO_FREE char *authority = l.authority;
    TRY(find_state_dir(given.state_dir, &state_dir));
    TRY(home_open(state_dir));
    if (!given.no_auth) TRY(access_require_tokens(state_dir));
    if (!sandbox_hides_files()) log_line("this kernel has no Landlock, so workers can reach all of this user's files");
    TRY(catalog_load());
    TRY(load_devices());
    TRY(devices_choose(NULL, &device));
    if (devices_is_software(device)) log_line("sessions run in software, on %s", json_string_at(device, "name"));
    catalog_load_uploaded();
    store_load();
    session_recover_all(&stopping);
    if (given.demo) TRY(demo_start());
    TRY(stream_start());
    TRY(http_start(l.fd));
    queue_start(given.device);
    print_welcome(authority, device);
    return NULL;
}

static int serve(void) {
    prepare_process();
    fault *f = start();
    while (!f && !stopping) {
        http_serve();
        stream_wait();
        loop_dispatch(false);
    }
    http_refuse();
    queue_stop();
    session_stop_all(&hurrying);
    queue_wait(&hurrying);
    compiler_stop();
    pool_drain();
    http_stop();
    stream_stop();
    link_reap(true);
    return cli_finish(f);
}

static const cli_option options[] = {
    {"listen", "HOST:PORT", "Where to listen (default: " DEFAULT_LISTEN "); port 0 takes a free one", &given.listen},
    {"state-dir", "DIR", "Where sessions, uploads and tokens are kept (default: ~/.local/state/shoal)",
     &given.state_dir},
    {"device", "D", "An index, a UUID, gpu or cpu (default: the first GPU, or else software)", &given.device},
    {"demo", NULL, "Start a session named demo, sized to the device", &given.demo},
    {"replay-seconds", "S", "Checkpoint so that a crash costs about this much replay (default: 15)",
     &given.replay_seconds},
    CLI_WATCHDOG_OPTION(given.watchdog),
    {"transfer-memory", "MIB", "For the uploads and downloads under way (default: half the host's memory)",
     &given.transfer_memory},
    {"no-auth", NULL, "Ask for no token; loopback only, for a machine of your own", &given.no_auth},
    {0},
};

const cli_command cli_serve = {
    .name = "serve",
    .arguments = "[OPTIONS]",
    .summary = "Host simulation sessions, the API and the viewer on one port",
    .options = options,
    .environment = true,
    .run = serve,
};
