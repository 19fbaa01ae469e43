/*
 * Gives inlinesim's standard input to commands that run many times. If it is a file, each run reads it from
 * the same offset. A pipe or a terminal can be read only once, and may be meant for whatever follows
 * inlinesim, so it is never read. The run then gets a pipe that holds one byte, the sentinel, and fails if it
 * reads that.
 */
#ifndef CLI_PROCESS_INPUT_H
#define CLI_PROCESS_INPUT_H

#include "callgraph/support/error.h"

struct run_input {
    int descriptor; /* -1 for an empty input */
    bool is_sentinel;
};

bool run_input_open(struct run_input *input, struct error *err);

/* Gives whether the run has read the sentinel. */
bool run_input_close(struct run_input *input);

/* Says why such a run is refused, in a message that starts "it". Gives false. */
bool run_input_refuse(struct error *err);

#endif
