/*
 * Estimates how a build does on each of a study's workloads. The build is simulated once, with the study's
 * own profile. Each workload's profile is then run through the binary that comes out.
 */
#ifndef SIM_OPEN_WORKLOAD_SCORES_H
#define SIM_OPEN_WORKLOAD_SCORES_H

#include "sim/study/study.h"
#include "sim/testbed.h"

struct workload_scorer {
    const struct named_workloads *workloads;
    struct testbed *testbeds[MOST_WORKLOADS];
    double usual[MOST_WORKLOADS][COSTS]; /* of LLVM's default */
};

/* `testbed` is the study's, and both must outlive the scorer. workload_scorer_clear() follows even on
 * failure. */
bool workload_scorer_open(struct workload_scorer *scorer, struct testbed *testbed, const struct study *study,
                          struct error *err);
void workload_scorer_clear(struct workload_scorer *scorer);
typedef struct workload_scorer WorkloadScorer;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkloadScorer, workload_scorer_clear)

/* The change of one cost from LLVM's default, for the runner's last run. `profiled` is false after
 * runner_run_baseline(). */
double workload_change(const struct workload_scorer *scorer, unsigned workload, const struct runner *runner,
                       bool profiled, enum cost cost);

#endif
