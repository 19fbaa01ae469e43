/*
 * Runs the user's --run commands, in which $INLINESIM_RUN starts the program. If the build makes a library
 * for a program from elsewhere, each whole command is taken for the program.
 */
#ifndef CLI_RECORD_WORKLOAD_H
#define CLI_RECORD_WORKLOAD_H

#include "cli/record/commands.h"
#include "cli/record/tally_file.h"
#include "cli/record/workspace.h"
#include "cli/toolchain/shell.h"

struct workload {
    const struct workspace *workspace;
    const struct workload_commands *commands;
    const GPtrArray *binaries; /* of struct elf_file, the program first */
    const char *log;
    double timeout; /* for each command */
    bool uncounted; /* Whether qemu should follow its processes without counting, which is faster. */
    /*
     * If this is not NULL, a run adds the paths that the program may have written: its arguments, the targets
     * of its output and, under qemu, the files that it opened for writing. Each takes two texts, to be freed:
     * a folder, and a word that may be a path relative to it.
     */
    GPtrArray *paths;

    /* Of the last run. */
    struct digest digests[SHELL_STREAMS]; /* of what the commands printed */
    /* Exit statuses as in struct tally, since a pipe or a script may hide them; 0 without qemu. */
    uint64_t statuses;
    double seconds;
    /* For each of the commands' workloads. The instructions are 0 unless they were counted. */
    double seconds_of[MOST_WORKLOADS], instructions_of[MOST_WORKLOADS];
    /* Set only with `paths`: all output went to /dev/null, and no file was seen to be written. */
    bool discarded;
};

/*
 * The text to mask in a workload's output, as it differs between workspaces: the folder's name. To be freed.
 */
char *workload_masked_text(const struct workspace *workspace);

/* Runs it natively. `prefix` is a command to start the program under, such as perf's, or NULL. */
bool workload_run(struct workload *workload, const char *prefix, struct error *err);

/* Runs it natively, and has the processor count the instructions of its commands. */
bool workload_run_counted(struct workload *workload, struct error *err);

/* Runs it under qemu, with room for this many samples. NULL on failure. */
struct tally_file *workload_emulate(struct workload *workload, uint32_t samples, struct error *err);

/* The path of the qemu for a target triple, to be freed. NULL on failure. */
char *qemu_for_target(const char *target, struct error *err);

#endif
