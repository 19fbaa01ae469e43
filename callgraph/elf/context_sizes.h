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
 * The bytes of the first frame's own code, in the copy that shares most frames with this chain; failing that,
 * in some other copy. Frames go outwards. False if the binary has no copy.
 */
bool context_sizes_find(const struct context_sizes *sizes, const struct size_frame *frames, uint32_t count,
                        uint64_t *bytes);

/* Of all the sizes with their contexts. It is the same on any machine. */
uint64_t context_sizes_hash(const struct context_sizes *sizes);

#endif
