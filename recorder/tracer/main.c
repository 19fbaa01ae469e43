/*
 * inlinesim-tracer FOLDER PROGRAM [ARGUMENT...]: runs a program, and lists in FOLDER the files that its
 * processes write and the statuses that they end with, for `tune --run` to compare. See lists.h.
 *
 * The program keeps this process, so a script can still signal it and wait for it. An orphaned grandchild
 * follows it with ptrace. Where that is not allowed, the program runs all the same, and nothing is listed.
 */
#include "recorder/tracer/calls.h"
#include "recorder/tracer/lists.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, SIGNALLED = 128, AT_SYSTEM_CALL = SIGTRAP | 0x80 };

static void append(const char *list, const void *bytes, size_t size)
{
    int file = open(list, O_WRONLY | O_APPEND | O_CREAT, 0600);
    ssize_t written __attribute__((unused)) = write(file, bytes, size);
    if (file >= 0)
        close(file);
}

/* Other signals, such as SIGPIPE and SIGTERM, may come or not as processes race. */
static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

static void note_end(const siginfo_t *event)
{
    bool is_process = !syscall(SYS_tgkill, event->si_pid, event->si_pid, 0);
    bool exited = event->si_code == CLD_EXITED;
    if (is_process && (exited || is_crash(event->si_status)))
        append(TRACED_STATUSES, &(char){(char)(event->si_status + (exited ? 0 : SIGNALLED))}, 1);
}

/* The recorder's own files lie directly in the folder. */
static bool is_own(const char *folder, const char *path)
{
    return strstr(path, folder) == path && strrchr(path, '/') == path + strlen(folder);
}

static void resume(const char *folder, pid_t thread, int status)
{
    int signal = WSTOPSIG(status), event = status >> 16;
    char path[PATH_MAX];
    enum call_effect effect = signal == AT_SYSTEM_CALL ? call_read(thread, path) : CALL_OTHER;
    if (effect == CALL_WRITES && !is_own(folder, path))
        append(TRACED_FILES, path, strlen(path) + 1);
    if (effect == CALL_GAINS_RIGHTS) /* It would not get them while it is traced. */
        ptrace(PTRACE_DETACH, thread, 0L, 0L);
    else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) /* Job control has stopped it. */
        ptrace(PTRACE_LISTEN, thread, 0L, 0L);
    else
        ptrace(PTRACE_SYSCALL, thread, 0L, event || signal == AT_SYSTEM_CALL ? 0L : (long)signal);
}

/* An end is listed before it is reaped, since the process's parent learns of it then. */
static void follow(const char *folder)
{
    for (siginfo_t event; !waitid(P_ALL, 0, &event, WEXITED | WNOWAIT | __WALL);) {
        if (event.si_code != CLD_TRAPPED)
            note_end(&event);
        int status = 0;
        if (waitpid(event.si_pid, &status, __WALL) > 0 && WIFSTOPPED(status))
            resume(folder, event.si_pid, status);
    }
}

/* It ends with the last process that it follows. Closing its descriptors lets the program start. */
static void trace(const char *folder, pid_t program)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    if (chdir(folder) || ptrace(PTRACE_SEIZE, program, 0L, options) ||
        ptrace(PTRACE_INTERRUPT, program, 0L, 0L))
        return;
    append(TRACED_STATUSES, "", 0);
    closefrom(0);
    follow(folder);
}

int main(int argc, char **argv)
{
    int started[2];
    if (argc < 3 || pipe2(started, O_CLOEXEC)) {
        fputs("This is a part of inlinesim, which starts it.\n", stderr);
        return 2;
    }
    /* The Yama security module otherwise lets only an ancestor attach. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    pid_t program = getpid(), child = fork();
    if (!child) {
        if (!fork())
            trace(argv[1], program);
        _exit(0);
    }
    close(started[1]);
    waitpid(child, NULL, 0);
    ssize_t got __attribute__((unused)) = read(started[0], &(char){0}, 1);
    prctl(PR_SET_PTRACER, 0);
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return CANNOT_RUN;
}
