/*
 * Picks one set of LLVM's flags for a whole suite, by a random search on the estimates, and checks it by
 * leave-one-out cross-validation. The candidates are drawn before any is run, so a study that is left out of
 * a choice has had no part in it at all.
 */
#ifndef SIM_TUNE_SUITE_H
#define SIM_TUNE_SUITE_H

#include "sim/suite/members.h"
#include "sim/tune/tune.h"

/* One study may be this many times the tolerance slower, while the mean keeps to it. */
enum { WORST_TOLERANCES = 3 };

struct suite_tuning {
    SettingArray *candidates; /* the first is LLVM's default */
    struct suite *suite;      /* with a setting for each */
    uint32_t chosen;
    uint32_t *chosen_without; /* for each study: the choice on the others alone */
};

/* Searches around the settings of inputs that name no program. NULL on failure. */
struct suite_tuning *suite_tune(const struct members *members, const struct inputs *common,
                                const struct tune_options *options, size_t points, struct error *err);
void suite_tuning_free(struct suite_tuning *tuning);
typedef struct suite_tuning SuiteTuning;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteTuning, suite_tuning_free)

/*
 * The best setting that keeps to the limits, the first of equals; NONE if none does. `left_out` may be NONE.
 */
uint32_t suite_choose(const struct suite *suite, const struct tune_options *options, uint32_t left_out);

/* Two settings: the chosen one, and on each study the one that was chosen without it. */
struct suite *suite_tuning_outcome(const struct suite_tuning *tuning);

#endif
