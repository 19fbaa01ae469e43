/*
 * Stands between inlinesim and each command that it runs, so that nothing outlives inlinesim even if that is
 * killed with SIGKILL. Its arguments are a folder to run in, which may be empty, and then the command's. As a
 * subreaper, it also inherits the daemons that the command starts. lifeline.h has the protocol.
 */
#include "recorder/supervisor/descendants.h"
#include "recorder/supervisor/lifeline.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/*
 * The time from SIGTERM to SIGKILL. It is short once inlinesim has died, since its locks are gone and another
 * run may start on the same files.
 */
#define GRACE_SECONDS 2.0
#define ORPHANED_GRACE_SECONDS 0.1
enum { STEP_MILLISECONDS = 5, CANNOT_RUN = 127 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + ((double)time.tv_nsec / 1e9);
}

static void report(struct supervisor_report message)
{
    send(LIFELINE, &message, sizeof message, MSG_NOSIGNAL);
}

/* The command has a group of its own, so that its `kill 0` spares the supervisor. */
static pid_t start(char **argv, const sigset_t *mask)
{
    pid_t child = fork();
    if (child)
        return child;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    report((struct supervisor_report){.group = getpid()});
    execv(argv[0], argv);
    perror(argv[0]);
    _exit(CANNOT_RUN);
}

static bool stopped_by_terminal(int status)
{
    return WIFSTOPPED(status) && (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU);
}

/*
 * Reaps the children that have ended, and reports the command if it is among them. Gives whether any are
 * left.
 */
static bool reap(pid_t *command, double started)
{
    struct supervisor_report end = {0};
    bool ended = false;
    pid_t child = 0;
    for (int status = 0; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (child != *command || (WIFSTOPPED(status) && !stopped_by_terminal(status)))
            continue;
        end = (struct supervisor_report){.status = status, .seconds = now() - started};
        ended = true;
        *command = 0;
    }
    end.left_processes = !child;
    if (ended)
        report(end);
    return end.left_processes;
}

/* Gives whether inlinesim is still there. */
static bool pause_briefly(void)
{
    struct pollfd lifeline = {.fd = LIFELINE};
    poll(NULL, 0, STEP_MILLISECONDS);
    return poll(&lifeline, 1, 0) == 0;
}

/* SIGKILL is repeated for those that were forked meanwhile, until only other users' processes are left. */
static void kill_descendants(void)
{
    pid_t none = 0;
    descendants_signal(SIGTERM);
    descendants_signal(SIGCONT);
    double started = now(), grace = GRACE_SECONDS;
    while (reap(&none, 0) && now() - started < grace)
        grace = pause_briefly() ? GRACE_SECONDS : ORPHANED_GRACE_SECONDS;
    while (reap(&none, 0) && descendants_signal(SIGKILL))
        pause_briefly();
}

/* A signal that the command sends to its parent is meant for inlinesim, so it is forwarded. */
static void supervise(pid_t command, double started, pid_t parent, int signals)
{
    struct pollfd watched[] = {{.fd = LIFELINE, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    while (reap(&command, started)) {
        if ((poll(watched, 2, -1) < 0 && errno != EINTR) || watched[0].revents) {
            kill_descendants();
            return;
        }
        for (struct signalfd_siginfo got; read(signals, &got, sizeof got) > 0;)
            if (got.ssi_signo != SIGCHLD && getppid() == parent)
                kill(parent, (int)got.ssi_signo);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3 || fcntl(LIFELINE, F_SETFD, FD_CLOEXEC)) {
        fputs("This is a part of inlinesim, which starts it.\n", stderr);
        return 2;
    }
    closefrom(LIFELINE + 1);
    if (*argv[1] && chdir(argv[1])) {
        perror(argv[1]);
        return CANNOT_RUN;
    }
    /* A signal to inlinesim's whole group must not reach this. */
    setpgid(0, 0);
    prctl(PR_SET_NAME, SUPERVISOR_NAME);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    static const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    sigset_t taken, before;
    sigemptyset(&taken);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&taken, numbers[i]);
    sigprocmask(SIG_BLOCK, &taken, &before);
    int signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t parent = getppid();
    double started = now();
    pid_t command = signals < 0 ? -1 : start(argv + 2, &before);
    if (command < 0) {
        perror("cannot start the command");
        return CANNOT_RUN;
    }
    /* The supervisor must not hold the command's pipes open, or their reader would never see the end. */
    for (int stream = 0; stream < LIFELINE; stream++)
        close(stream);
    supervise(command, started, parent, signals);
    return 0;
}
