/* Times a build against LLVM's default in pairs of runs, and checks that a workload can be timed at all. */
#ifndef CLI_CONFIRM_TIMING_H
#define CLI_CONFIRM_TIMING_H

#include "cli/confirm/runs.h"
#include "sim/belief/judge.h"

struct timing_aim {
    /* More pairs are run while the confidence interval of the change includes this. It may be NAN. */
    double turning_point;
    unsigned most_pairs;
};

/* Moves the default's tree, which was just built and run, out of the way of the next build. */
bool timing_set_aside(const struct workspace *workspace, struct error *err);

/* Times `candidate` against `reference`, the workload of the default, whose tree has been set aside. It sets
 * only the times of `measured`. */
bool timing_compare(struct runs *runs, struct workload *reference, struct workload *candidate,
                    struct timing_aim aim, struct measurement *measured, struct error *err);

/*
 * Measures the default, and times it against itself, before it is set aside. `fault` gets a text to be freed
 * if that shows the workload unfit for timing, and else NULL.
 */
bool timing_start(struct runs *runs, struct workload *reference, double *seconds, char **fault,
                  struct error *err);

#endif
