/* How much of a suite's means is due to sampling noise, by a bootstrap over each study's profile. */
#ifndef SIM_SUITE_STABILITY_H
#define SIM_SUITE_STABILITY_H

#include "sim/analysis/stability.h"
#include "sim/suite/members.h"

struct suite_stability {
    struct suite *suite;      /* with the profiles as they are */
    struct stability **cells; /* by study and then setting; their flips are only counted, in `flipping` */
    unsigned *flipping;
};

/* Every setting meets the same resampled profiles. NULL on failure. */
struct suite_stability *suite_stability_measure(const struct members *members, const struct inputs *common,
                                                struct stability_options options, struct error *err);
void suite_stability_free(struct suite_stability *stability);
typedef struct suite_stability SuiteStability;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteStability, suite_stability_free)

/*
 * The confidence interval of a setting's mean change, over suites that each take one resample of every study.
 */
struct interval suite_stability_interval(const struct suite_stability *stability, size_t setting,
                                         enum measure measure, double confidence);

#endif
