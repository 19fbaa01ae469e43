#include "cli/toolchain/shell.h"

#include "callgraph/support/file.h"
#include "cli/process/input.h"
#include "cli/process/supervisor.h"
#include "cli/progress.h"
#include "cli/toolchain/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* After the command ends, DRAIN_READS reads of TAIL_BYTES are enough to empty a pipe. */
enum { TAIL_BYTES = 1 << 16, DRAIN_READS = 32, POLL_MILLISECONDS = 10 };
enum { SHOWN_LINES = 12, SHOWN_BYTES = 1200, ACTIVITY_BYTES = 60, LOG_BYTES = 256 << 20 };

/*
 * A launcher such as srun reads its input whether or not the command does, so it would always consume the
 * sentinel of cli/process/input.h. WITH_SENTINEL therefore makes the sentinel on the remote side, and exits
 * with READ_SENTINEL if the command has read it.
 */
#define READ_SENTINEL 213
#define WITH_SENTINEL                                                                                        \
    "echo | { /bin/sh -c \"$1\"; status=$?; read -r line || exit " G_STRINGIFY(                              \
        READ_SENTINEL) "; exit $status; }"

struct child {
    struct supervisor supervisor;
    struct run_input input;
    struct pollfd watched[SHELL_STREAMS + 1]; /* -1 once ended; the last is ready when the shell exits */
    struct digester *digesters[SHELL_STREAMS];
    GString *tail;
    int log;
    size_t logged;
    long shown_seconds;
};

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
    digester_add(child->digesters[stream], buffer, (size_t)got);
    struct error ignored; /* A log that is cut short is no reason to stop a build. */
    if (child->log >= 0 && (child->logged += (size_t)got) <= LOG_BYTES)
        file_append(child->log, "log", buffer, (size_t)got, &ignored);
    g_string_append_len(child->tail, buffer, got);
    g_string_erase(child->tail, 0, (gssize)(child->tail->len - MIN(child->tail->len, TAIL_BYTES)));
    return true;
}

/* Gives whether any output was read. */
static bool read_some(struct child *child, int milliseconds)
{
    bool any = false;
    if (poll(child->watched, G_N_ELEMENTS(child->watched), milliseconds) > 0)
        for (int stream = 0; stream < SHELL_STREAMS; stream++)
            any |= child->watched[stream].revents && read_stream(child, stream);
    return any;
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
static bool await(struct child *child, const struct shell_job *job, struct supervisor_report *report)
{
    gint64 started = g_get_monotonic_time();
    while (!child->watched[SHELL_STREAMS].revents) {
        if (interrupted() || (job->timeout > 0 && seconds_since(started) > job->timeout)) {
            supervisor_end(&child->supervisor);
            return false;
        }
        read_some(child, POLL_MILLISECONDS);
        show_activity(child, seconds_since(started));
    }
    *report = supervisor_wait(&child->supervisor);
    for (int i = 0; i < DRAIN_READS && read_some(child, 0); i++)
        continue;
    if (!report->left_processes || WIFSTOPPED(report->status))
        supervisor_end(&child->supervisor);
    else if (job->leftovers)
        array_push(job->leftovers, child->supervisor);
    else
        supervisor_end_at_exit(&child->supervisor);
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
    else if (WIFSTOPPED(status))
        g_string_assign(text, "it tried to use the terminal, as for a password, which it cannot do here");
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
    g_autofree char *supervisor = private_file("inlinesim-supervisor", err);
    if (!supervisor || (job->gets_input && !run_input_open(&child->input, err)))
        return false;
    bool remote_sentinel = job->launcher && child->input.is_sentinel;
    g_autofree char *launch =
        job->launcher ? g_strconcat(job->launcher, " /bin/sh -c ",
                                    remote_sentinel ? "'" WITH_SENTINEL "' sh \"$1\"" : "\"$1\"", NULL)
                      : NULL;
    const char *argv[] = {supervisor,
                          SUPERVISOR_NAME,
                          job->folder ? job->folder : "",
                          "/bin/sh",
                          "-c",
                          launch ? launch : job->command,
                          launch ? "sh" : NULL,
                          job->command,
                          NULL};
    if (!supervisor_start(&child->supervisor, argv, job->environment,
                          remote_sentinel ? -1 : child->input.descriptor, &child->watched[SHELL_OUTPUT].fd,
                          job->log ? &child->watched[SHELL_ERRORS].fd : NULL, err))
        return false;
    child->watched[SHELL_STREAMS].fd = child->supervisor.lifeline;
    return true;
}

bool shell_run(const struct shell_job *job, struct shell_result *result, struct error *err)
{
    struct child child = {.input.descriptor = -1, .tail = g_string_new(NULL), .log = -1};
    for (size_t i = 0; i < G_N_ELEMENTS(child.watched); i++)
        child.watched[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (int stream = 0; stream < SHELL_STREAMS; stream++)
        child.digesters[stream] = digester_new(job->masked);
    struct supervisor_report report = {0};
    bool began = start(&child, job, err), ended = began && await(&child, job, &report);
    bool read_remote_sentinel =
        job->launcher && child.input.is_sentinel && report.status == W_EXITCODE(READ_SENTINEL, 0);
    *result = (struct shell_result){child.tail, .seconds = report.seconds,
                                    .lacked_input = run_input_close(&child.input) || read_remote_sentinel};
    if (child.shown_seconds)
        fputs("\r\033[K", stderr);
    for (int stream = 0; stream < SHELL_STREAMS; stream++) {
        result->digests[stream] = digester_end(child.digesters[stream]);
        stop_watching(&child.watched[stream]);
    }
    if (child.log >= 0)
        close(child.log);
    if (result->lacked_input)
        return run_input_refuse(err);
    return began &&
           ((ended && !report.status) || describe_failure(job, child.tail, ended, report.status, err));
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

void shell_append_words(GString *command, char *const *words)
{
    for (; *words; words++)
        shell_append(command, *words);
}
