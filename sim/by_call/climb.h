/*
 * The search by call, which is hill climbing with a Lagrange multiplier. It minimises either size or cost,
 * and holds the other to a target. The multiplier is the rate: how many bytes a unit of cost is worth. The
 * search finds the rate at which the profitable moves just meet the target. It makes those moves in batches,
 * and simulates the whole build after each, because the CGSCC inliner may react to a move by deciding other
 * calls differently.
 *
 * It uses the model's estimates and the penalties. It does not use the Gaussian process's correction, because
 * the search would exploit that correction's errors.
 */
#ifndef SIM_BY_CALL_CLIMB_H
#define SIM_BY_CALL_CLIMB_H

#include "sim/by_call/moves.h"

struct climb {
    /* The caller sets the fields from here to `data` before climb_start(). */
    struct runner *runner;
    enum cost cost;
    const struct penalties *penalties; /* may be NULL */
    bool with_levels;
    /*
     * The highest rate, in points of size for one point of cost, even if that misses the target; 0 for no
     * limit.
     */
    double most_rate;
    size_t runs_left;
    bool (*on_run)(void *data); /* may be NULL; false ends the search */
    void *data;

    struct setting setting;     /* with the directives below */
    DirectiveArray *directives; /* the best so far; they are replaced, never changed */
    struct delta figures;       /* the size and cost with those directives */
    struct delta first;         /* the size and cost of the starting setting */
    double rate;
    uint32_t moves; /* made so far */
    GHashTable *tried;
    bool current; /* The runner holds the run of `directives`. */
};

/* Starts from any setting. False if it cannot be simulated. */
bool climb_start(struct climb *climb, const struct setting *from);
void climb_clear(struct climb *climb);

/*
 * Searches towards a target, using at most `runs` of the runs that are left. One field of the target is
 * infinite: that is the one to minimise.
 */
void climb_to(struct climb *climb, struct delta target, size_t runs);

/* Tries further directives, and keeps them if they pay at the present rate. */
bool climb_try(struct climb *climb, const struct directive *directives, size_t count);

/* Makes the runner hold the run of the best directives. False if that fails. */
bool climb_restore(struct climb *climb);

#endif
