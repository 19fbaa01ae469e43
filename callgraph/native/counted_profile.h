/* Turns the counts of an instrumented program into a context-sensitive profile. */
#ifndef CALLGRAPH_NATIVE_COUNTED_PROFILE_H
#define CALLGRAPH_NATIVE_COUNTED_PROFILE_H

#include "callgraph/native/counts_file.h"
#include "callgraph/profile/profile.h"

struct counted_totals {
    uint64_t calls;     /* every entry of a function of the source, inlined or not */
    uint64_t cut_calls; /* those that lost their callers to the limits of the tree */
};

/*
 * `binaries` is a list of struct elf_file; what other binaries counted is left out. It sets the flag in
 * `used` of each that ran. As llvm-profgen does, it merges cold contexts into their functions' base profiles,
 * and gives a count of zero to each block that did not run. NULL on failure.
 */
struct profile *counted_profile(const struct counted_tree *counts, const GPtrArray *binaries, bool *used,
                                struct counted_totals *totals, struct error *err);

#endif
