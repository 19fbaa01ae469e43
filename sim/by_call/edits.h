/* Turns moves on a binary's trees into directives for the next run. */
#ifndef SIM_BY_CALL_EDITS_H
#define SIM_BY_CALL_EDITS_H

#include "sim/by_call/moves.h"

/*
 * Appends the directives with which the policy `listed` comes closest to this run, and normalizes the array.
 */
void edit_from_run(const struct trees *trees, DirectiveArray *directives);

/*
 * Appends the directives that make a move. `before` has the normalized directives of the run that the move is
 * from.
 */
void edit_for_move(const struct moves *moves, const struct move *move, const DirectiveArray *before,
                   DirectiveArray *directives);

#endif
