/* One run whose plan is made call by call, by whoever holds it. */
#ifndef SIM_STEPPING_EPISODE_H
#define SIM_STEPPING_EPISODE_H

#include "inliner/stepper/stepper.h"
#include "sim/testbed.h"

/* The policy of every such run. It has the common parameters alone, and cannot run by itself. */
extern const struct policy policy_stepped;

/* It points into itself, so it must not be moved. */
struct episode {
    struct runner *runner;
    struct inlinesim_run *run;
    struct estimator estimator;
    struct policy_job job;
    struct error failure; /* if the run has failed */
};

/* The setting's policy is policy_stepped. The runner is only borrowed. */
void episode_start(struct episode *episode, struct runner *runner, const struct setting *setting);

/* Runs the rest of the build, which leaves the result in the runner. No step may follow. */
bool episode_finish(struct episode *episode, struct error *err);

void episode_clear(struct episode *episode);
typedef struct episode Episode;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Episode, episode_clear)

/* The episode that a run is part of. */
struct episode *episode_of(struct inlinesim_run *run);

#endif
