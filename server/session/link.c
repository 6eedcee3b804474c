#include "session/link.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/json.h"
#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Silence is counted in ticks and not by the clock, so that time in which the daemon itself stood still doesn't count.
 */
#define TICK_SECONDS 0.5
/* A request gets more time for each byte of its file. */
#define SLOWEST_BYTES_PER_SECOND 10e6

typedef struct call {
    uint64_t id;
    link_callback *done;
    void *context;
    double allowance;
    STAILQ_ENTRY(call) entry;
} call;

struct link {
    pid_t pid;
    loop_watch socket; /* Its fd is -1 once the worker is lost. */
    fault *cause;      /* Of that. */
    link_events events;
    STAILQ_HEAD(, call) calls;
    loop_watch ticks;
    double silence;
    bool running, ticking, pinged;
    LIST_ENTRY(link) entry;
};

/* A pid is only reaped after its link is closed, so a kill can never reach another process. */
static LIST_HEAD(, link) closed = LIST_HEAD_INITIALIZER(closed);

static LIST_HEAD(, link) opened = LIST_HEAD_INITIALIZER(opened);
/* One count for all, so that a late answer to a seat's last user means nothing to the next. */
static uint64_t last_id;

double link_watchdog_seconds = LINK_WATCHDOG_SECONDS;

/* A GPU's driver takes long to let a process go, so wait() can't tell yet. The status is the last word of this file. */
static int ending_of(pid_t pid) {
    AUTO_FREE char *path = memory_format("/proc/%d/stat", pid);
    AUTO_FREE char *text = NULL;
    json_auto_t *unread = file_read(path, 4096, &text, &(size_t){0});
    const char *last = unread ? NULL : strrchr(text, ' ');
    return last ? (int)strtol(last, NULL, 10) : 0;
}

static fault *lost_fault(const link_t *l) {
    if (l->cause) return json_incref(l->cause);
    int status = ending_of(l->pid);
    if (!WIFSIGNALED(status)) return fault_new(FAULT_worker_failed, "the worker process ended unexpectedly");
    if (WTERMSIG(status) == SIGKILL)
        return fault_new(FAULT_worker_failed,
                         "the worker process was killed, perhaps because the host ran out of memory");
    return fault_new(FAULT_worker_failed, "the worker process crashed: %s", strsignal(WTERMSIG(status)));
}

static void finish(link_t *l, call *c, link_reply *reply) {
    STAILQ_REMOVE(&l->calls, c, call, entry);
    c->done(c->context, reply);
    free(c);
}

static void disconnect(link_t *l) {
    if (l->socket.fd < 0) return;
    loop_remove(&l->socket);
    loop_remove(&l->ticks);
    if (l->pid) kill(-l->pid, SIGKILL); /* With any ffmpeg that it has started. */
}

static void hang_up(link_t *l, fault *why) {
    disconnect(l);
    /* A callback may close the link, which stays allocated until it is reaped, and then free what the other calls use.
     * So they stay listed, for that close to fail them. */
    for (call *c; (c = STAILQ_FIRST(&l->calls));) finish(l, c, &(link_reply){.error = l->cause ? l->cause : why});
    json_decref(why);
}

/* Takes over `why`. */
static void lose(link_t *l, fault *why) {
    l->cause = json_incref(why);
    disconnect(l);
    if (l->events.lost) l->events.lost(l->events.context, why);
    hang_up(l, why);
}

static void on_tick(void *context) {
    link_t *l = context;
    l->ticking = l->running || !STAILQ_EMPTY(&l->calls);
    loop_set_timer(&l->ticks, l->ticking ? TICK_SECONDS : INFINITY);
    if (!l->ticking) return;
    double limit = link_watchdog_seconds;
    call *c;
    STAILQ_FOREACH(c, &l->calls, entry) limit = fmax(limit, link_watchdog_seconds + c->allowance);
    if ((l->silence += TICK_SECONDS) > limit) {
        lose(l, fault_new(FAULT_worker_failed,
                          "a step or a compile outlasted the --watchdog of %.0f s, so the worker was ended", limit));
    } else if (!l->pinged && l->silence > TICK_SECONDS) {
        json_auto_t *ping = json_pack("{ss}", "op", "ping");
        l->pinged = channel_send(l->socket.fd, ping, NULL) == CHANNEL_OK;
    }
}

static void on_readable(void *context) {
    link_t *l = context;
    json_auto_t *message = NULL;
    AUTO_BLOB blob *attached = NULL;
    channel_result received = channel_receive(l->socket.fd, &message, &attached);
    if (received == CHANNEL_WAIT) return;
    if (received == CHANNEL_CLOSED) {
        lose(l, lost_fault(l));
        return;
    }
    /* A worker could shrink any other file while it is mapped here. */
    if (attached && !blob_is_in_memory(attached)) blob_free(&attached);
    json_t *state = json_object_get(message, "state"), *error = json_object_get(message, "error");
    l->silence = 0;
    l->pinged = false;
    l->running = json_string_is(json_object_get(state, "status"), "running");
    if (state && l->events.state) l->events.state(l->events.context, state);
    call *c;
    STAILQ_FOREACH(c, &l->calls, entry) {
        if (c->id != json_whole_at(message, "id")) continue;
        link_reply reply = {json_is_object(error) ? error : NULL, json_object_get(message, "result"), attached};
        finish(l, c, &reply);
        return;
    }
}

static int spawn(pid_t *pid, int channel, const char *folder) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL_WORKER_FD);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHANNEL_WORKER_FD + 1);
    /* In a group of its own, a worker doesn't get the Ctrl-C that is meant for the daemon. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(pid, "/proc/self/exe", &actions, &attributes,
                            (char *[]){"shoal", "worker", (char *)folder, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Offers the socket to a worker that the party has already. */
static bool take_seat(pid_t *pid, int channel, const void *party) {
    json_auto_t *request = json_pack("{ss}", "op", "seat");
    link_t *l;
    LIST_FOREACH(l, &opened, entry) {
        if (!party || l->events.party != party || l->socket.fd < 0) continue;
        if (channel_send(l->socket.fd, request, &(blob){.fd = channel}) != CHANNEL_OK) continue;
        *pid = l->pid;
        return true;
    }
    return false;
}

fault *link_open(link_events events, link_t **out) {
    unsetenv("SHOAL_TOKEN"); /* Workers inherit the environment. */
    int ends[2];
    pid_t pid = 0;
    int error = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!error) {
        if (!take_seat(&pid, ends[1], events.party)) error = spawn(&pid, ends[1], events.folder);
        close(ends[1]);
        if (error) close(ends[0]);
    }
    if (error) return fault_new(FAULT_overloaded, "can't start a worker: %s", strerror(error));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    link_t *l = *out = memory_new(sizeof *l);
    *l = (link_t){
        .pid = pid, .socket = {ends[0], on_readable, l}, .events = events, .ticks = {.ready = on_tick, .context = l}};
    STAILQ_INIT(&l->calls);
    LIST_INSERT_HEAD(&opened, l, entry);
    loop_add(&l->socket);
    loop_add_timer(&l->ticks);
    return NULL;
}

fault *link_call(link_t *l, json_t *request, const blob *attached, link_callback *done, void *context) {
    json_auto_t *owned = request;
    json_object_set_new(owned, "id", json_integer((json_int_t)++last_id));
    channel_result sent = l->socket.fd < 0 ? CHANNEL_CLOSED : channel_send(l->socket.fd, owned, attached);
    if (sent == CHANNEL_CLOSED) return lost_fault(l);
    if (sent == CHANNEL_WAIT)
        return fault_new(FAULT_overloaded, "the session has too many requests waiting; try again");
    call *c = memory_new(sizeof *c);
    struct stat file = {0};
    if (attached) fstat(attached->fd, &file);
    *c = (call){last_id, done, context, .allowance = (double)file.st_size / SLOWEST_BYTES_PER_SECOND};
    if (!l->ticking) loop_set_timer(&l->ticks, TICK_SECONDS);
    l->ticking = true;
    STAILQ_INSERT_TAIL(&l->calls, c, entry);
    return NULL;
}

void link_close(link_t **l, fault *why) {
    link_t *closing = *l;
    *l = NULL;
    if (!closing) {
        json_decref(why);
        return;
    }
    LIST_REMOVE(closing, entry);
    link_t *other;
    LIST_FOREACH(other, &opened, entry) {
        if (other->pid == closing->pid) closing->pid = 0; /* The last one kills and reaps it. */
    }
    LIST_INSERT_HEAD(&closed, closing, entry);
    hang_up(closing, why);
    /* If it died earlier, its SIGCHLD has come and gone. */
    kill(getpid(), SIGCHLD);
}

void link_reap(bool wait) {
    for (link_t *l = LIST_FIRST(&closed), *next; l; l = next) {
        next = LIST_NEXT(l, entry);
        if (l->pid && waitpid(l->pid, NULL, wait ? 0 : WNOHANG) == 0) continue;
        json_decref(l->cause);
        LIST_REMOVE(l, entry);
        free(l);
    }
}
