/* A result keeps its figures, and what it takes to simulate it again for the rest. */
#ifndef LIBRARY_RESULT_H
#define LIBRARY_RESULT_H

#include "library/study.h"
#include "sim/suite/suite.h"

typedef union LoggedStepArray LoggedStepArray;

struct inlinesim_result {
    struct inlinesim_study *study;
    struct setting setting;
    GPtrArray *owned;       /* what the setting points to */
    LoggedStepArray *steps; /* the log of a plan that was made call by call, or NULL */
    struct totals totals;
    double errors[MEASURES];
    char *policy, *warnings;
};

/* The result of the runner's last run. It takes references to the study, `owned` and `steps`. */
struct inlinesim_result *result_new(struct inlinesim_study *study, const struct runner *runner,
                                    GPtrArray *owned, LoggedStepArray *steps);

/* Simulates the result again in a new runner, which records its decisions. NULL on failure. */
struct runner *result_run_again(const struct inlinesim_result *result);

#endif
