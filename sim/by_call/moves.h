/*
 * The moves of the search by call: veto an inlining, force one, free a body by forcing every call to it, or
 * give a function another level. Each is priced from the trees that it touches, with no new run.
 */
#ifndef SIM_BY_CALL_MOVES_H
#define SIM_BY_CALL_MOVES_H

#include "sim/belief/penalties.h"
#include "sim/by_call/trees.h"
#include "sim/estimator.h"

enum move_kind { MOVE_VETO, MOVE_FORCE, MOVE_LEVEL };

struct move {
    enum move_kind kind;
    uint32_t function; /* the callee, or the function whose level changes */
    struct span sites; /* a range of `moves->sites`: the calls that it changes, in every copy */
    struct delta change;
    uint64_t key; /* identifies the move from run to run */
    enum optimize_for level;
};
DEFINE_ARRAY(MoveArray, struct move);

struct moves {
    const struct trees *trees;
    enum cost cost;
    const struct penalties *penalties; /* may be NULL */
    MoveArray *all;
    Uint32Array *sites;
};

struct moves moves_list(const struct trees *trees, enum cost cost, const struct penalties *penalties,
                        bool with_levels);
void moves_clear(struct moves *moves);
typedef struct moves Moves;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Moves, moves_clear)

/*
 * Fills `picked` with the moves that are profitable if a unit of cost is worth `rate` bytes, best first. It
 * skips a move that conflicts with a better one, or whose key is in `tried`. Returns the sum of their
 * changes.
 */
struct delta moves_pick(const struct moves *moves, double rate, GHashTable *tried, MoveArray *picked);

#endif
