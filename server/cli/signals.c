#include "cli/signals.h"

#include "base/loop.h"
#include "session/link.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static loop_watch signals;
static void (*on_stop)(int number);

static void on_signal(void *unused) {
    struct signalfd_siginfo info;
    if (read(signals.fd, &info, sizeof info) != sizeof info) return;
    if (info.ssi_signo == SIGCHLD) link_reap(false);
    else on_stop((int)info.ssi_signo);
}

void signals_watch(void (*stop)(int number)) {
    on_stop = stop;
    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGCHLD);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    /* Slurm and systemd send SIGTERM to the workers too, which must live to write their checkpoints. They inherit this,
     * while a blocked signal still arrives here. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signals = (loop_watch){signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK), on_signal, NULL};
    loop_add(&signals);
}
