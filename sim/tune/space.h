/*
 * The settings that `tune` searches: a policy, and a place from 0 to 1 in the range of each tuned parameter
 * and of the two cut-offs between levels.
 */
#ifndef SIM_TUNE_SPACE_H
#define SIM_TUNE_SPACE_H

#include "sim/tune/levels.h"

#include <gsl/gsl_rng.h>

struct space {
    SettingArray *bases;          /* what one of them sets is not searched */
    double hot_count, cold_count; /* of LLVM's default */
    bool allow_accurate;
    bool lists_in_flags,
        lists_in_plans; /* Whether functions may have their own levels, under each kind of policy. */
    uint64_t fixed;     /* of param_bit(): what the build's own commands set, and so would override */
};

enum { CUT_FOR_SPEED, CUT_FOR_SIZE, CUTS };

struct spot {
    uint32_t base;
    double places[SETTING_PARAM_LIMIT]; /* for each parameter of that base */
    double cuts[CUTS];
};
DEFINE_ARRAY(SpotArray, struct spot);

/* Every parameter as the base has it. */
struct spot space_origin(const struct space *space, uint32_t base);

/* A base with one of a few mixes of levels, which are good places to start. The first is `minsize` for all.
 */
enum { SPACE_MIXES = 6 };
struct spot space_mix(const struct space *space, uint32_t base, uint32_t mix);

/* False if the user has set its levels, or given it a list. */
bool space_moves_levels(const struct space *space, uint32_t base);

/*
 * Moves each parameter with this chance: anywhere if `reach` is 1, else by about that much. One always moves.
 */
struct spot space_move(const struct space *space, struct spot from, double chance, double reach,
                       gsl_rng *random);

/* The setting has its `optimize-for`, but not the levels of single functions. */
struct setting space_setting(const struct space *space, const struct spot *spot);
struct level_shares space_levels(const struct space *space, const struct spot *spot);

/* How unlike two settings are; at 1, that one fails to build says little of the other. */
double space_distance(const struct space *space, const struct spot *a, const struct spot *b);

#endif
