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
    /*
     * If this is not NULL, a run adds the paths that the program may have written: its arguments, the targets
     * of its output and the files that it opened for writing. Each takes two texts, to be freed:
     * a folder, and a word that may be a path relative to it. Such a run is traced, so its time means
     * nothing.
     */
    GPtrArray *paths;

    /* Of the last run. */
    struct digest digests[SHELL_STREAMS]; /* of what the commands printed */
    double seconds;
    /* For each of the commands' workloads. The instructions are 0 unless they were counted. */
    double seconds_of[MOST_WORKLOADS], instructions_of[MOST_WORKLOADS];
    /* These are set only with `paths`. */
    bool traced;    /* The system allowed that. */
    bool discarded; /* All output went to /dev/null, and no file was seen to be written. */
    /* A bit for each status that a process ended with, since a pipe or a script may hide it. The last bit is
     * for all from 63 up. */
    uint64_t statuses;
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

#endif
