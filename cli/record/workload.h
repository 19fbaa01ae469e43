/* Runs the user's --run commands, in which $INLINESIM_RUN starts the program. */
#ifndef CLI_RECORD_WORKLOAD_H
#define CLI_RECORD_WORKLOAD_H

#include "cli/record/tally_file.h"
#include "cli/record/workspace.h"
#include "cli/toolchain/shell.h"

struct workload {
    const struct workspace *workspace;
    const GPtrArray *commands;
    const GPtrArray *binaries; /* of struct elf_file, the program first */
    const char *log;
    double timeout; /* for each command */

    /* Of the last run. */
    uint64_t digests[SHELL_STREAMS]; /* of what the commands printed */
    double seconds;
};

/* `prefix` is the command that the program's own is added to; NULL runs it as it is. */
bool workload_run(struct workload *workload, const char *prefix, struct error *err);

/* Runs it under qemu, with room for this many samples. NULL on failure. */
struct tally_file *workload_emulate(struct workload *workload, uint32_t samples, struct error *err);

/* The qemu for a target triple, to be freed. For a command to ask before its long work. NULL on failure. */
char *qemu_for_target(const char *target, struct error *err);

#endif
