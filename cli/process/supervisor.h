/*
 * Runs a command under recorder/supervisor, which can end it together with all the processes that it starts.
 */
#ifndef CLI_PROCESS_SUPERVISOR_H
#define CLI_PROCESS_SUPERVISOR_H

#include "callgraph/support/error.h"
#include "recorder/supervisor/lifeline.h"

struct supervisor {
    GPid pid;
    int lifeline; /* The socket to it, which becomes readable when the command ends. */
    pid_t group;
};
DEFINE_ARRAY(SupervisorArray, struct supervisor);

/*
 * `argv` is the supervisor's path, SUPERVISOR_NAME, the folder to run in or "", and then the command. An
 * `input` of -1 is /dev/null. `output` and `errors` get pipes from the command; if `errors` is NULL, it
 * shares our standard error.
 */
bool supervisor_start(struct supervisor *supervisor, const char *const *argv, char **environment, int input,
                      int *output, int *errors, struct error *err);

/* Waits for the command's end. If the supervisor itself was killed, the report has its status. */
struct supervisor_report supervisor_wait(struct supervisor *supervisor);

/* Kills whatever still runs, and waits until it has gone. */
void supervisor_end(struct supervisor *supervisor);

/* An empty list, which ends each of its supervisors when it is freed. */
SupervisorArray *supervisors_new(void);

/* Ends it when inlinesim exits. Any thread may call this. */
void supervisor_end_at_exit(const struct supervisor *supervisor);

#endif
