/*
 * The search by call, which is hill climbing with a Lagrange multiplier. It lowers one of size and cost while
 * it holds the other to a target, by finding the rate, in bytes for a unit of cost, at which the moves that
 * pay just meet that target. It makes them in batches, and a run of the whole build checks each batch, since
 * the CGSCC inliner may answer a move with others.
 *
 * It goes by the model's estimates and the penalties. It leaves out the Gaussian process's correction, as it
 * would seek out that one's errors.
 */
#ifndef SIM_BY_CALL_CLIMB_H
#define SIM_BY_CALL_CLIMB_H

#include "sim/by_call/moves.h"

struct climb {
    /* Set these first. */
    struct runner *runner;
    enum cost cost;
    const struct penalties *penalties; /* may be NULL */
    bool with_levels;
    double most_rate; /* in points of size for one of cost; a target that takes more is missed. 0 for no
                         limit. */
    size_t runs_left;
    bool (*on_run)(void *data); /* may be NULL; false ends the search */
    void *data;

    struct setting setting;     /* with the directives below */
    DirectiveArray *directives; /* the best so far; they are replaced, never changed */
    struct delta figures;       /* theirs */
    struct delta first;         /* those of the setting that it started from */
    double rate;
    uint32_t moves; /* made so far */
    GHashTable *tried;
    bool current; /* The runner holds the run of `directives`. */
};

/* Starts from any setting. False if it cannot be simulated. */
bool climb_start(struct climb *climb, const struct setting *from);
void climb_clear(struct climb *climb);

/* One figure of the target is infinite, and is the one to lower. It takes at most `runs` of those left. */
void climb_to(struct climb *climb, struct delta target, size_t runs);

/* Tries further directives, and keeps them if they pay at the present rate. */
bool climb_try(struct climb *climb, const struct directive *directives, size_t count);

/* Makes the runner hold the run of the best directives. False if that fails. */
bool climb_restore(struct climb *climb);

#endif
