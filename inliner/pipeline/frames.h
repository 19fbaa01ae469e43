/* The stack frames of the functions that a build has linked. plan/stack.h has the estimate. */
#ifndef INLINER_PIPELINE_FRAMES_H
#define INLINER_PIPELINE_FRAMES_H

#include "inliner/pipeline/pipeline.h"
#include "inliner/plan/stack.h"

/* A function's frame with nothing inlined. */
double pipeline_own_frame(const struct pipeline *pipeline, uint32_t function);

/* What the inlined copies add to it. `chain` is as in stack_heaviest_chain(). */
double pipeline_inlined_frame(const struct pipeline *pipeline, uint32_t function, double spill_share,
                              TreeCallArray *chain);

/* The function whose frame inlining has taken furthest past a limit, or NONE. */
uint32_t pipeline_worst_frame(const struct pipeline *pipeline, double limit);

#endif
