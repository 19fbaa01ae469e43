/* The stack that a run's binary needs: each function's frame, where that comes from, and the deepest chain of
 * calls. */
#ifndef SIM_ANALYSIS_STACK_USE_H
#define SIM_ANALYSIS_STACK_USE_H

#include "sim/testbed.h"

/* Views tell where a frame comes from if it has this many bytes. */
#define LARGE_FRAME 256

struct stack_part {
    uint32_t function;
    double bytes;
};
DEFINE_ARRAY(StackPartArray, struct stack_part);

/* Estimated and rounded; 0 if the function is not in the binary. */
double stack_frame_bytes(const struct runner *runner, uint32_t function);

/* Of struct stack_part: the inlined callees that add to a frame, outermost first. */
StackPartArray *stack_frame_parts(const struct runner *runner, uint32_t function);

/* Of struct stack_part: the functions of the binary, the largest frame first. */
StackPartArray *stack_largest_frames(const struct runner *runner);

/* Of struct stack_part, outermost first: the frames of the profile's deepest context, each with its return
 * address. */
StackPartArray *stack_deepest(const struct runner *runner);

#endif
