/*
 * The local search by call. It lowers one of size and cost while it holds the other to a target, by putting a
 * price on an instruction, in bytes. Moves that pay at that price are made in batches, and a run of the whole
 * build checks each batch, since the CGSCC inliner may answer a move with others.
 *
 * It goes by the plain estimates. Given those that real builds have corrected, it would seek out their
 * errors.
 *
 * Any change to a busy function has its registers allocated anew, which moves its instructions by a few
 * percent that no estimate sees. So a gentle search leaves those functions as they are, and keeps LLVM's own
 * loader if it starts from that.
 */
#ifndef SIM_TUNE_CLIMB_H
#define SIM_TUNE_CLIMB_H

#include "sim/tune/moves.h"

struct climb {
    struct runner *runner;
    bool gentle;
    struct restraint restraint;
    uint64_t spared_form;    /* a hash of the code of the functions that are spared */
    struct setting setting;  /* with the orders below */
    GArray *orders;          /* the best so far; they are replaced, never changed */
    struct estimate figures; /* theirs, in bytes and the model's instructions */
    struct estimate first;   /* those of the setting that it started from */
    double price;
    size_t runs_left;
    uint32_t moves; /* made so far */
    GHashTable *tried;
    bool current;               /* The runner holds the run of `orders`. */
    bool (*on_run)(void *data); /* may be NULL; false ends the search */
    void *data;
};

/* The setting that has a search's orders, and what outlasts them of another. `vetoes_only` keeps its policy.
 */
struct setting setting_with_orders(const struct setting *from, const GArray *orders, bool vetoes_only);

/* Starts from any setting, with `runner`, `gentle`, `runs_left` and the last two members set. False if it
 * cannot be simulated.
 */
bool climb_start(struct climb *climb, const struct setting *from);
void climb_clear(struct climb *climb);

/* Either figure of the target is infinite, and is the one to lower. It takes at most `runs` of those that are
 * left. */
void climb_to(struct climb *climb, struct estimate target, size_t runs);

/* Tries further orders at the present price, and keeps them if they pay, with `credit` bytes in their favour.
 */
bool climb_try(struct climb *climb, const struct order *orders, size_t count, double credit);

/* Makes the runner hold the run of the best orders. False if that fails. */
bool climb_restore(struct climb *climb);

#endif
