/* The stack that a run's binary needs: each function's frame, where that comes from, and the deepest chain of
 * calls. */
#ifndef SIM_ANALYSIS_STACK_USE_H
#define SIM_ANALYSIS_STACK_USE_H

#include "sim/testbed.h"

/* Views show where a frame's bytes come from if it has at least this many. */
#define LARGE_FRAME 256

struct stack_part {
    uint32_t function;
    double bytes;
};
DEFINE_ARRAY(StackPartArray, struct stack_part);

/* Estimated and rounded; 0 if the function is not in the binary. */
double stack_frame_bytes(const struct runner *runner, uint32_t function);

/* Lists the inlined callees that add to a function's frame, outermost first. */
StackPartArray *stack_frame_parts(const struct runner *runner, uint32_t function);

/* Lists the functions of the binary, largest frame first. */
StackPartArray *stack_largest_frames(const struct runner *runner);

/* Lists the frames of the profile's deepest context, outermost first. Each includes its return address. */
StackPartArray *stack_deepest(const struct runner *runner);

#endif
