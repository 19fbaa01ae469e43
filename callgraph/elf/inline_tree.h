/* What a binary says was inlined into each of its functions. */
#ifndef CALLGRAPH_INLINE_TREE_H
#define CALLGRAPH_INLINE_TREE_H

#include "callgraph/profile/profile.h"

#include <libelf.h>

/* Deeper than any compiler inlines. */
enum { INLINE_TREE_DEPTH_LIMIT = 1000 };

/* One copy of a function. A parent comes before its children. */
struct inline_copy {
    uint32_t parent; /* NONE if it is out of line */
    uint32_t depth;
    uint64_t guid, location;
    int64_t bytes; /* without those of its children */
    bool probed;   /* It has a pseudo probe, so it is there even with no bytes. */
};

/* Both append struct inline_copy. The profile says how names and places are written. */
bool inline_tree_from_dwarf(Elf *elf, const char *path, const struct profile *profile, GArray *copies,
                            struct error *err);
bool inline_tree_from_probes(Elf *elf, const char *path, GArray *copies, struct error *err);

#endif
