/*
 * The socket between inlinesim and a supervisor. The supervisor sends two reports: one as the command starts,
 * and one as it ends. inlinesim sends nothing. When it shuts its side down, or dies, the supervisor kills all
 * that the command started.
 */
#ifndef RECORDER_SUPERVISOR_LIFELINE_H
#define RECORDER_SUPERVISOR_LIFELINE_H

#include <stdbool.h>
#include <sys/types.h>

enum { LIFELINE = 3 }; /* its descriptor in the supervisor */

/* The name has no "inlinesim" in it, so that `pkill inlinesim` leaves the supervisor alive to clean up. */
#define SUPERVISOR_NAME "run-supervisor"

struct supervisor_report {
    pid_t group; /* the command's process group; only in the first */
    int status;  /* as wait() gives it; "stopped" if the command tried to use the terminal */
    double seconds;
    bool left_processes; /* Whether any descendant still runs. If none does, the supervisor exits. */
};

#endif
