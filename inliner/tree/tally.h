/*
 * What it costs to inline a function as it stands, with all that has been inlined into it. LLVM's
 * CallAnalyzer walks the callee's IR for this. Here, the importer has priced each variant of each body by
 * itself, and those prices are added up over the copies that survive the call's constants.
 */
#ifndef INLINER_TREE_TALLY_H
#define INLINER_TREE_TALLY_H

#include "inliner/tree/tree.h"

struct body_tally {
    int64_t cost, growth;
    bool recursive; /* It calls itself. */
    bool branches;
};

struct tally_question {
    const struct tree *tree; /* a function's own body */
    const struct variant *variant;
    bool calls_itself; /* False spares the search for a recursion, and lets more of the work be shared. */
    bool as_written; /* In a build: the function is not simplified yet, nor is what the sample loader put in.
                      */
};

struct body_tally tree_tally(struct tree_store *store, struct tally_question question);

#endif
