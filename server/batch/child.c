#include "batch/child.h"

#include "base/channel.h"
#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 20.0

enum { MAX_ARGUMENTS = 16 };

struct child {
    pid_t pid;
    loop_watch socket, deadline;
    child_events events;
};

static void on_readable(void *context) {
    child *c = context;
    json_auto_t *message = NULL;
    AUTO_BLOB blob *attached = NULL;
    channel_result received = channel_receive(c->socket.fd, &message, &attached);
    if (received == CHANNEL_OK) c->events.message(c->events.context, message);
    if (received != CHANNEL_CLOSED) return;
    /* The socket closes only as the process ends, so this doesn't wait long. */
    int status = 0;
    waitpid(c->pid, &status, 0);
    loop_remove(&c->socket);
    loop_remove(&c->deadline);
    child_events events = c->events;
    free(c);
    events.ended(events.context, status);
}

void child_kill(child *c) {
    kill(c->pid, SIGKILL);
    loop_set_timer(&c->deadline, INFINITY);
}

static void on_deadline(void *context) { child_kill(context); }

void child_stop(child *c) {
    kill(c->pid, SIGINT);
    loop_set_timer(&c->deadline, PATIENCE_SECONDS);
}

/* The daemon has threads, so this makes only system calls. SIGINT stays blocked until the program reads it. */
static _Noreturn void become(char *const *argv, pid_t parent, int channel) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    if (getppid() == parent && dup2(channel, CHANNEL_WORKER_FD) >= 0 && fcntl(CHANNEL_WORKER_FD, F_SETFD, 0) == 0) {
        closefrom(CHANNEL_WORKER_FD + 1);
        execv("/proc/self/exe", argv);
    }
    _exit(EXIT_FAILURE);
}

static fault *unstarted(void) {
    return fault_new(FAULT_overloaded, "can't start a job's process: %s", strerror(errno));
}

fault *child_start(char *const *arguments, child_events events, child **out) {
    char *argv[MAX_ARGUMENTS + 3] = {"shoal", "run"};
    for (int i = 0; i < MAX_ARGUMENTS && arguments[i]; i++) argv[i + 2] = arguments[i];
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return unstarted();
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) become(argv, parent, ends[1]);
    fault *f = pid < 0 ? unstarted() : NULL;
    close(ends[1]);
    if (f) {
        close(ends[0]);
        return f;
    }
    child *c = *out = memory_new(sizeof *c);
    *c = (child){pid, {ends[0], on_readable, c}, {.ready = on_deadline, .context = c}, events};
    loop_add(&c->socket);
    loop_add_timer(&c->deadline);
    return NULL;
}
