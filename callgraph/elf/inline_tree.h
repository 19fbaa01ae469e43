/* What a binary says was inlined into each of its functions. */
#ifndef CALLGRAPH_ELF_INLINE_TREE_H
#define CALLGRAPH_ELF_INLINE_TREE_H

#include "callgraph/elf/file.h"
#include "callgraph/profile/profile.h"

/* Deeper than any compiler inlines. */
enum { INLINE_TREE_DEPTH_LIMIT = 1000 };

/* One copy of a function. A parent comes before its children. */
struct inline_copy {
    uint32_t parent; /* NONE if it is out of line */
    uint32_t depth;
    uint64_t guid, location; /* of the function, and of the call in its parent */
    int64_t bytes;           /* without those of its children */
    bool probed;             /* It has a pseudo probe, so it is there even with no bytes. */
};
DEFINE_ARRAY(InlineCopyArray, struct inline_copy);

/* Appends the copies that the debug information lists. The profile says how names and places are written. */
bool inline_tree_from_dwarf(const struct elf_file *file, const struct profile *profile,
                            InlineCopyArray *copies, struct error *err);
/* Appends the copies that the pseudo probes list. These have no bytes. */
bool inline_tree_from_probes(const struct elf_file *file, InlineCopyArray *copies, struct error *err);

#endif
