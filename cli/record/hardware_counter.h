/* Counts instructions with the processor's own counter, through perf_event_open(2). */
#ifndef CLI_RECORD_HARDWARE_COUNTER_H
#define CLI_RECORD_HARDWARE_COUNTER_H

#include "callgraph/support/error.h"

/*
 * Starts counting the instructions, outside the kernel, of every program that this thread starts from now on,
 * with their children. Gives a descriptor to close, or -1 on failure.
 */
int hardware_counter_open(struct error *err);

/* The count so far. Fails if the counter was not on the whole time, as when the processor has two kinds of
 * core. */
bool hardware_counter_read(int counter, double *instructions, struct error *err);

#endif
