#include "cli/process/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool receive(const struct supervisor *supervisor, struct supervisor_report *report)
{
    return TEMP_FAILURE_RETRY(recv(supervisor->lifeline, report, sizeof *report, 0)) == sizeof *report;
}

bool supervisor_start(struct supervisor *supervisor, const char *const *argv, char **environment, int input,
                      int *output, int *errors, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return error_set(err, "it could not be started: %s", g_strerror(errno));
    *supervisor = (struct supervisor){.lifeline = ends[0]};
    g_autoptr(GError) failure = NULL;
    /*
     * If GLib had to change the folder or close descriptors, it would use fork(), whose time grows with the
     * simulator's memory. So the supervisor does both.
     */
    g_spawn_async_with_pipes_and_fds(
        NULL, argv, (const char *const *)environment,
        G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, NULL, NULL,
        input, -1, -1, &ends[1], &(int){LIFELINE}, 1, &supervisor->pid, NULL, output, errors, &failure);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return error_set(err, "%s", failure->message);
    }
    struct supervisor_report first;
    supervisor->group = receive(supervisor, &first) ? first.group : 0;
    return true;
}

struct supervisor_report supervisor_wait(struct supervisor *supervisor)
{
    struct supervisor_report report;
    if (receive(supervisor, &report))
        return report;
    if (supervisor->group)
        kill(-supervisor->group, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(supervisor->pid, &status, 0));
    supervisor->pid = 0;
    return (struct supervisor_report){.status = status ? status : W_EXITCODE(0, SIGKILL)};
}

void supervisor_end(struct supervisor *supervisor)
{
    shutdown(supervisor->lifeline, SHUT_WR);
    if (supervisor->pid)
        TEMP_FAILURE_RETRY(waitpid(supervisor->pid, NULL, 0));
    close(supervisor->lifeline);
}

static void end_element(void *supervisor)
{
    supervisor_end(supervisor);
}

SupervisorArray *supervisors_new(void)
{
    return array_new_owning(SupervisorArray, end_element);
}

/* The supervisors to end at exit. They would end by themselves, but only a moment after inlinesim has. */
static SupervisorArray *lasting;

static void end_lasting(void)
{
    array_unref(lasting);
}

void supervisor_end_at_exit(const struct supervisor *supervisor)
{
    static GMutex lock;
    g_mutex_lock(&lock);
    if (!lasting) {
        lasting = supervisors_new();
        atexit(end_lasting);
    }
    array_push(lasting, *supervisor);
    g_mutex_unlock(&lock);
}
