/* Turns what is seen in a binary's trees into directives for the next run. Each appends to an array of struct
 * directive. */
#ifndef SIM_BY_CALL_EDITS_H
#define SIM_BY_CALL_EDITS_H

#include "sim/by_call/moves.h"

/* The directives with which the policy `listed` comes as close as it can to this run. It settles them. */
void edit_from_run(const struct trees *trees, DirectiveArray *directives);

/* `before` has the settled directives of the run that the move is from. */
void edit_for_move(const struct moves *moves, const struct move *move, const DirectiveArray *before,
                   DirectiveArray *directives);

#endif
