#include "cli/toolchain/confirm.h"

#include "callgraph/support/file.h"
#include "cli/progress.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A pipe holds no more than DRAIN_READS of TAIL_BYTES. */
enum { TAIL_BYTES = 1 << 16, DRAIN_READS = 32, POLL_MILLISECONDS = 10, GRACE_MICROSECONDS = 300000 };

struct child {
    GPid pid;
    int output; /* -1 once it has ended */
    GString *tail;
};

static void lead_own_group(void *data G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

/* Gives whether anything came. Only the end of the output is kept. */
static bool read_some(struct child *child, int milliseconds)
{
    char buffer[TAIL_BYTES];
    if (poll(&(struct pollfd){.fd = child->output, .events = POLLIN}, 1, milliseconds) <= 0)
        return false;
    ssize_t got = read(child->output, buffer, sizeof buffer);
    if (got <= 0) {
        close(child->output);
        child->output = -1;
        return false;
    }
    g_string_append_len(child->tail, buffer, got);
    g_string_erase(child->tail, 0, (gssize)(child->tail->len - MIN(child->tail->len, TAIL_BYTES)));
    return true;
}

/* It waits for the shell and not for the end of its output, which a build server may hold open. */
static bool await(struct child *child, double timeout_seconds, int *status)
{
    gint64 started = g_get_monotonic_time();
    while (!waitpid(child->pid, status, WNOHANG)) {
        if (interrupted() || (double)(g_get_monotonic_time() - started) > timeout_seconds * G_USEC_PER_SEC) {
            kill(-child->pid, SIGTERM);
            g_usleep(GRACE_MICROSECONDS);
            kill(-child->pid, SIGKILL);
            waitpid(child->pid, status, 0);
            return false;
        }
        read_some(child, POLL_MILLISECONDS);
    }
    for (int i = 0; i < DRAIN_READS && read_some(child, 0); i++)
        continue;
    return true;
}

static bool read_figures(GString *tail, double figures[2], struct error *err)
{
    while (tail->len && g_ascii_isspace(tail->str[tail->len - 1]))
        g_string_truncate(tail, tail->len - 1);
    char *line = tail->str + tail->len;
    while (line > tail->str && line[-1] != '\n' && line[-1] != '\r')
        line--;
    char *at = line + file_mark_length(line, strlen(line));
    bool ok = true;
    for (int i = 0; ok && i < 2; i++) {
        figures[i] = g_ascii_strtod(at, &at);
        ok = isfinite(figures[i]) && figures[i] >= 1e-100 && figures[i] <= 1e100 &&
             (i ? !*at : g_ascii_isspace(*at));
    }
    return ok ||
           error_set(err, "its last line must be two numbers above 0, size and cost, not \"%.200s\"", line);
}

bool confirm_run(const char *command, const char *flags_path, double timeout_seconds, double figures[2],
                 struct error *err)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "INLINESIM_FLAGS", flags_path, TRUE);
    const char *argv[] = {"/bin/sh", "-c", command, NULL};
    g_autoptr(GString) tail = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    struct child child = {.tail = tail};
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD, lead_own_group,
                                  NULL, &child.pid, NULL, &child.output, NULL, &failure))
        return error_set(err, "%s", failure->message);
    int status = 0;
    bool ended = await(&child, timeout_seconds, &status);
    if (child.output >= 0)
        close(child.output);
    if (!ended)
        return interrupted() ? error_set(err, "it was interrupted")
                             : error_set(err, "it was stopped after %.0f seconds; --timeout changes that",
                                         timeout_seconds);
    if (WIFSIGNALED(status))
        return error_set(err, "it was ended by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status))
        return error_set(err, "it ended with status %d", WEXITSTATUS(status));
    return read_figures(tail, figures, err);
}
