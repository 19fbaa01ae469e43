#include "cli/toolchain/shell.h"

#include "callgraph/support/file.h"
#include "cli/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A pipe holds no more than DRAIN_READS of TAIL_BYTES. */
enum { TAIL_BYTES = 1 << 16, DRAIN_READS = 32, POLL_MILLISECONDS = 10, GRACE_MICROSECONDS = 300000 };
enum { SHOWN_LINES = 12, SHOWN_BYTES = 1200, ACTIVITY_BYTES = 60, LOG_BYTES = 256 << 20 };

struct child {
    GPid pid;
    struct pollfd watched[SHELL_STREAMS + 1]; /* -1 once ended; the last is ready when the shell exits */
    XXH3_state_t digests[SHELL_STREAMS];
    GString *tail;
    int log;
    size_t logged;
    long shown_seconds;
};

static void lead_own_group(void *data G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

static void stop_watching(struct pollfd *watched)
{
    if (watched->fd >= 0)
        close(watched->fd);
    watched->fd = -1;
}

static bool read_stream(struct child *child, int stream)
{
    char buffer[TAIL_BYTES];
    ssize_t got = read(child->watched[stream].fd, buffer, sizeof buffer);
    if (got <= 0) {
        stop_watching(&child->watched[stream]);
        return false;
    }
    XXH3_64bits_update(&child->digests[stream], buffer, (size_t)got);
    struct error ignored; /* A log that is cut short is no reason to stop a build. */
    if (child->log >= 0 && (child->logged += (size_t)got) <= LOG_BYTES)
        file_append(child->log, "log", buffer, (size_t)got, &ignored);
    g_string_append_len(child->tail, buffer, got);
    g_string_erase(child->tail, 0, (gssize)(child->tail->len - MIN(child->tail->len, TAIL_BYTES)));
    return true;
}

/* Gives whether anything came. */
static bool read_some(struct child *child, int milliseconds)
{
    bool any = false;
    if (poll(child->watched, G_N_ELEMENTS(child->watched), milliseconds) > 0)
        for (int stream = 0; stream < SHELL_STREAMS; stream++)
            any |= child->watched[stream].revents && read_stream(child, stream);
    return any;
}

static double seconds_since(gint64 started)
{
    return (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
}

/* On a terminal, a command whose output goes to a log shows how long it has run, and its latest line. */
static void show_activity(struct child *child, double seconds)
{
    if (child->log < 0 || (long)seconds <= child->shown_seconds || !isatty(STDERR_FILENO))
        return;
    child->shown_seconds = (long)seconds;
    const char *end = child->tail->str + child->tail->len, *line = end - (child->tail->len > 0);
    while (line > child->tail->str && line[-1] != '\n' && line[-1] != '\r')
        line--;
    g_autofree char *text = g_strndup(line, MIN((size_t)(end - line), ACTIVITY_BYTES));
    for (char *at = text; *at; at++)
        *at = g_ascii_isprint(*at) ? *at : ' ';
    fprintf(stderr, "\r      %ld:%02ld  %s\033[K", child->shown_seconds / 60, child->shown_seconds % 60,
            text);
}

/* It waits for the shell and not for the end of its output, which a build server may hold open. */
static bool await(struct child *child, gint64 started, double timeout, int *status)
{
    while (!waitpid(child->pid, status, WNOHANG)) {
        if (interrupted() || (timeout > 0 && seconds_since(started) > timeout)) {
            kill(-child->pid, SIGTERM);
            g_usleep(GRACE_MICROSECONDS);
            kill(-child->pid, SIGKILL);
            waitpid(child->pid, status, 0);
            return false;
        }
        read_some(child, POLL_MILLISECONDS);
        show_activity(child, seconds_since(started));
    }
    for (int i = 0; i < DRAIN_READS && read_some(child, 0); i++)
        continue;
    return true;
}

static char *last_lines(const GString *tail)
{
    const char *end = tail->str + tail->len, *start = end;
    for (int lines = 0; start > tail->str && end - start < SHOWN_BYTES; start--)
        if (start[-1] == '\n' && start < end && ++lines == SHOWN_LINES)
            break;
    g_autofree char *text = g_strchomp(g_utf8_make_valid(start, end - start));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return g_strjoinv("\n  | ", lines);
}

static bool describe_failure(const struct shell_job *job, const GString *tail, bool ended, int status,
                             struct error *err)
{
    if (interrupted())
        return error_set(err, "it was interrupted");
    g_autoptr(GString) text = g_string_new(NULL);
    if (!ended)
        g_string_printf(text, "it was stopped after %.0f seconds; --timeout changes that", job->timeout);
    else if (WIFSIGNALED(status))
        g_string_printf(text, "it was ended by signal %d", WTERMSIG(status));
    else
        g_string_printf(text, "it ended with status %d", WEXITSTATUS(status));
    g_autofree char *lines = last_lines(tail);
    if (job->log && *lines)
        g_string_append_printf(text, ". Its last lines:\n  | %s\nThe whole log is %s", lines, job->log);
    else if (job->log)
        g_string_append(text, ", and printed nothing");
    return error_set(err, "%s", text->str);
}

static bool start(struct child *child, const struct shell_job *job, struct error *err)
{
    if (job->log && (child->log = open(job->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return error_at(err, job->log, 0, "cannot write: %s", g_strerror(errno));
    g_autofree char *launch = job->launcher ? g_strconcat(job->launcher, " /bin/sh -c \"$1\"", NULL) : NULL;
    const char *argv[] = {"/bin/sh",    "-c", launch ? launch : job->command, launch ? "sh" : NULL,
                          job->command, NULL};
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_async_with_pipes(job->folder, (char **)argv, job->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                  lead_own_group, NULL, &child->pid, NULL, &child->watched[SHELL_OUTPUT].fd,
                                  job->log ? &child->watched[SHELL_ERRORS].fd : NULL, &failure))
        return error_set(err, "%s", failure->message);
    child->watched[SHELL_STREAMS].fd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    return true;
}

bool shell_run(const struct shell_job *job, struct shell_result *result, struct error *err)
{
    struct child child = {.tail = g_string_new(NULL), .log = -1};
    *result = (struct shell_result){.tail = child.tail};
    for (size_t i = 0; i < G_N_ELEMENTS(child.watched); i++)
        child.watched[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (int stream = 0; stream < SHELL_STREAMS; stream++)
        XXH3_64bits_reset(&child.digests[stream]);
    int status = 0;
    gint64 started = g_get_monotonic_time();
    bool began = start(&child, job, err), ended = began && await(&child, started, job->timeout, &status);
    result->seconds = seconds_since(started);
    if (child.shown_seconds)
        fputs("\r\033[K", stderr);
    for (int stream = 0; stream < SHELL_STREAMS; stream++)
        result->digests[stream] = XXH3_64bits_digest(&child.digests[stream]);
    for (size_t i = 0; i < G_N_ELEMENTS(child.watched); i++)
        stop_watching(&child.watched[i]);
    if (child.log >= 0)
        close(child.log);
    return began && ((ended && !status) || describe_failure(job, child.tail, ended, status, err));
}

void shell_result_clear(struct shell_result *result)
{
    if (result->tail)
        g_string_free(g_steal_pointer(&result->tail), TRUE);
}

void shell_append(GString *command, const char *word)
{
    bool plain = g_regex_match_simple("^[\\w./:,@%+=-]+\\z", word, G_REGEX_RAW, 0) && g_str_is_ascii(word);
    g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
}
