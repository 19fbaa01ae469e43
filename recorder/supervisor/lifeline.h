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

/* Without "inlinesim" in it, so that `pkill inlinesim` leaves the supervisor to clean up. */
#define SUPERVISOR_NAME "run-supervisor"

struct supervisor_report {
    pid_t group; /* the command's process group; only in the first */
    int status;  /* as wait() gives it; a stop, if the command tried to use the terminal */
    double seconds;
    bool left_processes; /* If it did not, the supervisor exits too. */
};

#endif
