#include "session/link.h"

#include "base/channel.h"
#include "base/json.h"
#include "base/log.h"
#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct call {
    uint64_t id;
    link_callback *done;
    void *context;
    TAILQ_ENTRY(call) entry;
} call;

TAILQ_HEAD(call_list, call);

struct link {
    pid_t pid;
    loop_watch socket; /* Its fd is -1 once the worker is lost. */
    link_events events;
    uint64_t last_id;
    struct call_list calls;
    LIST_ENTRY(link) entry;
};

/* A pid is only reaped after its link is closed, so a kill can never reach another process. */
static LIST_HEAD(, link) closed = LIST_HEAD_INITIALIZER(closed);

static fault *lost_fault(void) { return fault_new(FAULT_worker_failed, "the worker process ended unexpectedly"); }

static void finish(call *c, link_reply *reply) {
    c->done(c->context, reply);
    free(c);
}

static void hang_up(link_t *l, fault *why) {
    if (l->socket.fd >= 0) loop_remove(&l->socket);
    kill(l->pid, SIGKILL);
    /* A callback may close the link, which stays allocated until it is reaped. */
    struct call_list open = TAILQ_HEAD_INITIALIZER(open);
    TAILQ_CONCAT(&open, &l->calls, entry);
    for (call *c = TAILQ_FIRST(&open), *next; c; c = next) {
        next = TAILQ_NEXT(c, entry);
        finish(c, &(link_reply){.error = why});
    }
    json_decref(why);
}

static void on_readable(void *context) {
    link_t *l = context;
    json_auto_t *message = NULL;
    AUTO_BLOB blob *attached = NULL;
    channel_result received = channel_receive(l->socket.fd, &message, &attached);
    if (received == CHANNEL_WAIT) return;
    if (received == CHANNEL_CLOSED) {
        fault *why = lost_fault();
        loop_remove(&l->socket);
        if (l->events.lost) l->events.lost(l->events.context, why);
        hang_up(l, why);
        return;
    }
    json_t *state = json_object_get(message, "state"), *error = json_object_get(message, "error");
    if (state && l->events.state) l->events.state(l->events.context, state);
    call *c;
    TAILQ_FOREACH(c, &l->calls, entry) {
        if (c->id != json_whole_at(message, "id")) continue;
        link_reply reply = {json_is_object(error) ? error : NULL, json_object_get(message, "result"), attached};
        TAILQ_REMOVE(&l->calls, c, entry);
        finish(c, &reply);
        return;
    }
}

static int spawn(pid_t *pid, int channel) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, CHANNEL_WORKER_FD);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHANNEL_WORKER_FD + 1);
    /* In a group of its own, a worker doesn't get the Ctrl-C that is meant for the daemon. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, (char *[]){"shoal", "worker", NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

fault *link_open(link_events events, link_t **out) {
    int ends[2];
    pid_t pid = 0;
    int error = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!error) {
        error = spawn(&pid, ends[1]);
        close(ends[1]);
        if (error) close(ends[0]);
    }
    if (error) return fault_new(FAULT_overloaded, "can't start a worker: %s", strerror(error));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    link_t *l = *out = memory_new(sizeof *l);
    *l = (link_t){.pid = pid, .socket = {ends[0], on_readable, l}, .events = events};
    TAILQ_INIT(&l->calls);
    loop_add(&l->socket);
    return NULL;
}

fault *link_call(link_t *l, json_t *request, const blob *attached, link_callback *done, void *context) {
    json_auto_t *owned = request;
    json_object_set_new(owned, "id", json_integer((json_int_t)++l->last_id));
    channel_result sent = l->socket.fd < 0 ? CHANNEL_CLOSED : channel_send(l->socket.fd, owned, attached);
    if (sent == CHANNEL_CLOSED) return lost_fault();
    if (sent == CHANNEL_WAIT)
        return fault_new(FAULT_overloaded, "the session has too many requests waiting; try again");
    call *c = memory_new(sizeof *c);
    *c = (call){.id = l->last_id, .done = done, .context = context};
    TAILQ_INSERT_TAIL(&l->calls, c, entry);
    return NULL;
}

void link_close(link_t **l, fault *why) {
    link_t *closing = *l;
    *l = NULL;
    if (!closing) {
        json_decref(why);
        return;
    }
    LIST_INSERT_HEAD(&closed, closing, entry);
    hang_up(closing, why);
    /* If it died earlier, its SIGCHLD has come and gone. */
    kill(getpid(), SIGCHLD);
}

void link_reap(bool wait) {
    for (link_t *l = LIST_FIRST(&closed), *next; l; l = next) {
        next = LIST_NEXT(l, entry);
        int status = 0;
        if (waitpid(l->pid, &status, wait ? 0 : WNOHANG) == 0) continue;
        if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
            log_line("worker %d ended by %s", l->pid, strsignal(WTERMSIG(status)));
        LIST_REMOVE(l, entry);
        free(l);
    }
}
