/* What inlinesim and its importer share, through the folder that it names with --control. */
#ifndef CALLGRAPH_COMPILER_IMPORT_CONTROL_H
#define CALLGRAPH_COMPILER_IMPORT_CONTROL_H

#include "callgraph/support/error.h"
#include "callgraph/support/meter.h"

#include <limits.h>

#define IMPORT_CONTROL_FILE "control" /* a struct import_control, which both map */
#define IMPORT_PATHS_FILE "files" /* the IR's paths, each ended by a NUL: more than a command line holds */
#define IMPORT_FACTS_FILE "facts" /* the result, in the compact form; none if there is no module */

struct import_options {
    bool as_is;             /* IR is taken for the sample loader's input, whatever it looks like. */
    uint32_t jobs;          /* 0 for one on each processor */
    uint32_t megabytes;     /* for all its processes; 0 for half of the machine's memory */
    char earlier[PATH_MAX]; /* a file that may hold the facts of an earlier import; or empty */
};

struct import_control {
    struct import_options options;
    struct meter meter;
};

/* Maps IMPORT_CONTROL_FILE into memory that both processes share. NULL on failure. */
struct import_control *import_control_map(const char *path, struct error *err);
void import_control_unmap(struct import_control *control);

/* How many copies of a process of this size may run beside it: at least one. */
uint32_t import_children(const struct import_options *options, uint64_t process_bytes);

#endif
