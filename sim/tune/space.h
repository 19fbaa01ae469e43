/*
 * The search space of `tune`. A point in it is a base, which is a policy with any parameters that the user
 * gave, and a coordinate from 0 to 1 for each tuned parameter and for the two cut-offs between levels.
 */
#ifndef SIM_TUNE_SPACE_H
#define SIM_TUNE_SPACE_H

#include "sim/tune/levels.h"

#include <gsl/gsl_rng.h>

struct space {
    SettingArray *bases;          /* A parameter that a base sets is not searched. */
    double hot_count, cold_count; /* of LLVM's default */
    bool allow_accurate;
    /* Whether functions may have their own levels, under each kind of policy. */
    bool lists_in_flags, lists_in_plans;
    uint64_t fixed; /* A mask of the parameters that the build's own commands set, and so would override. */
};

enum { CUT_FOR_SPEED, CUT_FOR_SIZE, CUTS };

struct space_point {
    uint32_t base;
    double coordinates[SETTING_PARAM_LIMIT]; /* for each parameter of that base */
    double cuts[CUTS];
};
DEFINE_ARRAY(SpacePointArray, struct space_point);

/* The point at which every parameter is as the base has it. */
struct space_point space_origin(const struct space *space, uint32_t base);

/*
 * A base with one of a few mixes of levels, which are good places to start. The first is `minsize` for all.
 */
enum { SPACE_MIXES = 6 };
struct space_point space_mix(const struct space *space, uint32_t base, uint32_t mix);

/* False if the user has set its levels, or given it a list. */
bool space_moves_levels(const struct space *space, uint32_t base);

/*
 * Mutates a point. Each parameter moves with this chance, and at least one does. It takes a normal step with
 * the deviation `step_size`; or, if that is 1, a uniformly random value.
 */
struct space_point space_move(const struct space *space, struct space_point from, double chance,
                              double step_size, gsl_rng *random);

/* The setting has its `optimize-for`, but not the levels of single functions. */
struct setting space_setting(const struct space *space, const struct space_point *point);
struct level_shares space_levels(const struct space *space, const struct space_point *point);

/*
 * The distance between two points. At a distance of 1, the failure of one to build says little about the
 * other.
 */
double space_distance(const struct space *space, const struct space_point *a, const struct space_point *b);

#endif
