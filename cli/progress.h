/* For commands that take long: a line of progress on a terminal, and a clean stop on a signal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "callgraph/support/base.h"
#include "callgraph/support/meter.h"

/*
 * Gives a meter for the command to count its work in. After two seconds, a thread starts to show it on the
 * terminal, with the time left. That ends with progress_unwatch(), with progress_start(), or at exit.
 */
struct meter *progress_watch(void);
void progress_unwatch(void);
/* Shows another meter in its place, until it is given NULL. */
void progress_follow(struct meter *other);
/* Erases the line, to make way for a message. The caller has locked standard error. */
void progress_erase(void);

/* A line of progress for a command that counts its own points, and needs no thread. */
struct progress {
    size_t done, total;
    gint64 started, shown; /* in microseconds; `shown` is 0 until a line is drawn */
    bool visible;
};

struct progress progress_start(size_t total, bool wanted);
void progress_step(struct progress *progress);
void progress_end(const struct progress *progress);

/* `start` is from g_get_monotonic_time(). */
double seconds_since(gint64 start);

/* After this, a SIGINT, SIGTERM or SIGHUP is only noted, for the command to act on. */
void interruption_watch(void);
bool interrupted(void);
/* Ends the program by the signal that was noted, so that the shell knows. Returns if there was none. */
void interruption_obey(void);

#endif
