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
    const char *launcher; /* A command such as `srun`, which `sh -c COMMAND` is appended to; or NULL. */
    bool gets_input; /* Whether it gets our standard input (see cli/process/input.h), and not an empty one. */
    const char *masked; /* A text that the digests do not depend on; may be NULL. */
    /*
     * A list from supervisors_new(). Processes that the command leaves running are ended when it is freed.
     * With NULL, they last as long as inlinesim.
     */
    SupervisorArray *leftovers;
};

enum { SHELL_OUTPUT, SHELL_ERRORS, SHELL_STREAMS };

struct shell_result {
    GString *tail; /* the end of what was captured */
    struct digest digests[SHELL_STREAMS];
    double seconds;
    bool lacked_input; /* It failed because it read input that cannot be given, so a retry would fail too. */
};

void shell_result_clear(struct shell_result *result);
typedef struct shell_result ShellResult;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShellResult, shell_result_clear)

/* Fails unless the exit status is 0. The message starts with "it", and quotes the last lines of any log. */
bool shell_run(const struct shell_job *job, struct shell_result *result, struct error *err);

/* Appends a space, if the text is not empty, and a word, quoted for sh where it needs that. */
void shell_append(GString *command, const char *word);
void shell_append_words(GString *command, char *const *words);

#endif
