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
    bool uncounted; /* Under qemu it is only followed, which is faster. */
    /*
     * If it is not NULL, it gets pairs of texts to be freed: a folder, and what may be a path from there.
     * They are the program's arguments, where its output goes and, under qemu, the files that it writes.
     */
    GPtrArray *paths;

    /* Of the last run. */
    struct digest digests[SHELL_STREAMS]; /* of what the commands printed */
    uint64_t statuses; /* as in a tally, since a pipe or a script may hide them; 0 without qemu */
    double seconds;
    bool discarded; /* With `paths`: the program's output always went to /dev/null, and it was seen to write
                       no file. */
};

/* What the digests do not depend on, as it differs between workspaces: the folder's own name. To be freed. */
char *workload_masked_text(const struct workspace *workspace);

/* `prefix` is the command that the program's own is added to; NULL runs it as it is. */
bool workload_run(struct workload *workload, const char *prefix, struct error *err);

/* Runs it under qemu, with room for this many samples. NULL on failure. */
struct tally_file *workload_emulate(struct workload *workload, uint32_t samples, struct error *err);

/* The qemu for a target triple, to be freed. For a command to ask before its long work. NULL on failure. */
char *qemu_for_target(const char *target, struct error *err);

#endif
