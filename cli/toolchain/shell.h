/*
 * Runs a user's command under sh. Past its timeout, on an interruption, or if inlinesim dies, it is killed
 * with all that it started.
 */
#ifndef CLI_TOOLCHAIN_SHELL_H
#define CLI_TOOLCHAIN_SHELL_H

#include "callgraph/support/error.h"
#include "cli/process/digest.h"

typedef union SupervisorArray SupervisorArray;

struct shell_job {
    const char *command;
    char **environment;   /* NULL for ours */
    const char *folder;   /* NULL for ours */
    const char *log;      /* Both streams are added to it. With NULL, standard error stays ours. */
    double timeout;       /* in seconds; 0 for none */
    const char *launcher; /* If it is not NULL, a command such as `srun` that `sh -c COMMAND` is added to. */
    bool gets_input;      /* Ours, as cli/process/input.h says; otherwise it is empty. */
    const char *masked;   /* A text that the digests do not depend on; may be NULL. */
    /* From supervisors_new(), for the processes that it leaves running. With NULL they last as long as
     * inlinesim. */
    SupervisorArray *leftovers;
};

enum { SHELL_OUTPUT, SHELL_ERRORS, SHELL_STREAMS };

struct shell_result {
    GString *tail; /* the end of what was captured */
    struct digest digests[SHELL_STREAMS];
    double seconds;
    bool lacked_input; /* That is why it failed, and a second try would too. */
};

void shell_result_clear(struct shell_result *result);
typedef struct shell_result ShellResult;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShellResult, shell_result_clear)

/* Fails unless the status is 0, with a message that starts "it", and has the last lines of any log. */
bool shell_run(const struct shell_job *job, struct shell_result *result, struct error *err);

/* Appends a space, if the text is not empty, and a word, quoted for sh where it needs that. */
void shell_append(GString *command, const char *word);

#endif
