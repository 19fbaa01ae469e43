/*
 * The moves of the search by call: veto an inlining, force one, or free a body by forcing every call to it.
 * Each is priced from the trees that it touches, with no new run.
 */
#ifndef SIM_TUNE_MOVES_H
#define SIM_TUNE_MOVES_H

#include "sim/tune/trees.h"

struct move {
    bool forces;
    uint32_t callee;
    struct span sites;      /* in the list's: the calls that it changes, in every copy */
    struct estimate change; /* in bytes, and in the model's instructions */
    uint64_t key;           /* the same in any run */
};

/* What a search keeps away from. */
struct restraint {
    bool vetoes_only;   /* LLVM's own loader runs, so only the CGSCC inliner can be steered. */
    const bool *spared; /* for each function: whether its code must stay as it is; may be NULL */
};

struct moves {
    const struct trees *trees;
    struct restraint restraint;
    GArray *all, *sites;
    GArray *pins; /* private: the calls that are left in the spared functions */
};

struct moves moves_list(const struct trees *trees, struct restraint restraint);
void moves_clear(struct moves *moves);
/* Appends the sites at which the spared functions still call a function. */
void moves_list_pins(const struct moves *moves, uint32_t function, GArray *sites);
typedef struct moves Moves;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Moves, moves_clear)

/*
 * Fills `picked` with the moves that pay when an instruction is worth `price` bytes, the best first, and none
 * that touches what a better one does. `tried` has keys to pass over. Gives the sum of their changes.
 */
struct estimate moves_pick(const struct moves *moves, double price, GHashTable *tried, GArray *picked);

#endif
