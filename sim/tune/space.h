/*
 * The settings that `tune` searches: a policy, and a place from 0 to 1 in the range of each tuned parameter.
 */
#ifndef SIM_TUNE_SPACE_H
#define SIM_TUNE_SPACE_H

#include "inliner/setting.h"
#include "sim/totals.h"

#include <gsl/gsl_rng.h>

struct space {
    GArray *bases;                /* of struct setting; what one of them sets is not searched */
    double hot_count, cold_count; /* of LLVM's default */
    bool allow_accurate;
    uint64_t fixed; /* of param_bit(): what the build's own commands set, and so would override */
};

struct spot {
    uint32_t base;
    double places[SETTING_PARAM_LIMIT]; /* for each parameter of that base */
};

/* Every parameter as the base has it. */
struct spot space_origin(const struct space *space, uint32_t base);

/*
 * Moves each parameter with this chance: anywhere if `reach` is 1, else by about that much. One always moves.
 */
struct spot space_move(const struct space *space, struct spot from, double chance, double reach,
                       gsl_rng *random);

struct setting space_setting(const struct space *space, const struct spot *spot);

/* How unlike two settings are; at 1, that one fails to build says little of the other. */
double space_distance(const struct space *space, const struct spot *a, const struct spot *b);

#endif
