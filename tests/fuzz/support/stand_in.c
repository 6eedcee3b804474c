#include "stand_in.h"

#include "base/channel.h"
#include "base/loop.h"
#include "base/pool.h"
#include "fuzz.h"
#include "session/catalog.h"
#include "session/devices.h"
#include "session/home.h"
#include "session/syncer.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>

static json_t *script;
static int worker_end;
static bool answered;

static json_t *plausible(const char *op) {
    if (strcmp(op, "devices") == 0)
        return json_pack("{s[{sisssssssnsi}]}", "result", "index", 0, "name", "none", "kind", "cpu", "driver", "4.5",
                         "uuid", "egl_index", 0);
    const model *m = fuzz_builtin(NULL);
    json_t *message = json_pack("{s{sisssos{}}s{sssisisisnsisi}}", "result", "step", 0, "model", "boids", "settings",
                                fuzz_settings(m), "header", "state", "status", "paused", "step", 0, "time", 0, "alive",
                                1, "error", "steps_per_second", 0, "gpu_bytes", 0);
    if (strstr("restore describe inspect checkpoint", op)) json_object_set_new(message, "attached", json_true());
    return message;
}

static void answer(int fd, json_t *request) {
    const char *op = json_string_at(request, "op");
    json_t *scripted = json_object_get(script, op);
    json_auto_t *message = json_is_object(scripted) ? json_copy(scripted) : plausible(op);
    json_t *attached = json_object_get(message, "attached");
    const char *text = json_is_string(attached) ? json_string_value(attached) : fuzz_builtin(NULL)->file;
    AUTO_BLOB blob *file = NULL;
    if (attached) fuzz_must(blob_from(text, strlen(text), &file));
    /* One with an id of its own comes unasked, or answers another request. */
    if (json_object_get(message, "id")) channel_send(fd, message, file);
    json_object_set(message, "id", json_object_get(request, "id"));
    channel_send(fd, message, file);
}

static void on_request(void *context) {
    loop_watch *watch = context;
    json_auto_t *request = NULL;
    AUTO_BLOB blob *attached = NULL;
    channel_result received = channel_receive(watch->fd, &request, &attached);
    if (received == CHANNEL_OK) answer(watch->fd, request);
    if (received != CHANNEL_CLOSED) return;
    loop_remove(watch);
    free(watch);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
int __real_socketpair(int domain, int type, int protocol, int ends[2]);

int __wrap_socketpair(int domain, int type, int protocol, int ends[2]) {
    REQUIRE(__real_socketpair(domain, type, protocol, ends) == 0);
    worker_end = ends[1];
    return 0;
}

int __wrap_posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    loop_watch *watch = memory_new(sizeof *watch);
    *watch = (loop_watch){fcntl(worker_end, F_DUPFD_CLOEXEC, 0), on_request, watch};
    loop_add(watch);
    *pid = INT_MAX; /* Linux gives no process this number, so the daemon's signals reach nobody. */
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

void stand_in_start_daemon(void) {
    fuzz_must(home_open(fuzz_folder()));
    fuzz_must(catalog_load());
    fuzz_must(devices_load(NULL));
    stand_in_settle();
}

void stand_in_answer_with(json_t *messages) { script = messages; }

void stand_in_done(void *unused, link_reply *reply) {
    REQUIRE(!answered);
    answered = true;
    /* What the API does with them. */
    if (reply->error) REQUIRE(fault_status(reply->error) >= 400 && fault_message(reply->error));
    if (reply->error || reply->result) free(json_text(reply->error ? reply->error : reply->result, true));
}

void stand_in_await(fault *refusal) {
    while (!refusal && !answered) loop_dispatch(true);
    REQUIRE(!refusal || !answered);
    answered = false;
    json_decref(refusal);
}

void stand_in_settle(void) {
    syncer_hurry();
    pool_drain();
    while (poll(&(struct pollfd){loop_fd(), POLLIN, 0}, 1, 0) > 0) loop_dispatch(false);
    link_reap(false);
}
