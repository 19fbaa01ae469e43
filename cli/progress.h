/* For commands that take long: a line of progress on a terminal, and a clean stop on a signal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "callgraph/support/base.h"

struct progress {
    size_t done, total;
    gint64 started, shown; /* in microseconds; `shown` is 0 until a line is drawn */
    bool visible;
};

struct progress progress_start(size_t total, bool wanted);
void progress_step(struct progress *progress);
void progress_end(const struct progress *progress);

/* After this, a SIGINT, SIGTERM or SIGHUP is only noted, for the command to act on. */
void interruption_watch(void);
bool interrupted(void);
/* Ends the program by the signal that was noted, so that the shell knows. Returns if there was none. */
void interruption_obey(void);

#endif
