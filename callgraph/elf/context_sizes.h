/*
 * How many bytes of machine code a function has in each context that the profiled binary inlined it in,
 * as llvm-profgen's pre-inliner counts them (BinarySizeContextTracker, LLVM 19).
 */
#ifndef CALLGRAPH_ELF_CONTEXT_SIZES_H
#define CALLGRAPH_ELF_CONTEXT_SIZES_H

#include "callgraph/profile/profile.h"

struct context_sizes;

/* A function, and the place in its caller where it is called. */
struct size_frame {
    uint64_t guid, location;
};
DEFINE_ARRAY(SizeFrameArray, struct size_frame);

/* Reads the debug information and pseudo probes of the functions that ran. NULL on failure. */
struct context_sizes *context_sizes_load(const char *path, const struct profile *profile, struct error *err);
void context_sizes_free(struct context_sizes *sizes);

/*
 * Finds the bytes of the first frame's own code. `frames` runs from the innermost outwards. It takes the
 * inlined copy that shares the most frames with them, or else any other copy. False if the binary has none.
 */
bool context_sizes_find(const struct context_sizes *sizes, const struct size_frame *frames, uint32_t count,
                        uint64_t *bytes);

/* A hash of all the sizes and their contexts, which is the same on any machine. */
uint64_t context_sizes_hash(const struct context_sizes *sizes);

#endif
