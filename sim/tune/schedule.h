/* The course of a tune: which policies it starts from, and how it shares out simulations and real builds. */
#ifndef SIM_TUNE_SCHEDULE_H
#define SIM_TUNE_SCHEDULE_H

#include "sim/tune/tune.h"

/* Of struct setting: every built-in policy, with the common values of `given`. */
GArray *tune_bases(const struct testbed *testbed, const struct setting *given, bool flags_only);

enum build_result {
    BUILD_MEASURED,
    BUILD_FAILED, /* The tune goes on. */
    BUILD_ERROR,  /* It cannot go on. */
};

struct schedule {
    size_t points;     /* settings to simulate in all */
    size_t call_runs;  /* simulations for the search by call, in all */
    unsigned builds;   /* real builds in all, at least 2; or 0 for none */
    unsigned parallel; /* how many of them to make at once, at least 1 */
    /* Builds settings at once; NULL stands for the build without a profile. Their numbers count from `first`.
     */
    bool (*build)(void *data, unsigned first, const struct setting *const *settings, unsigned count,
                  struct error *err);
    /* Gives the result of one of those. They are asked for in their order. */
    enum build_result (*measure)(void *data, unsigned index, double measured[JUDGED], struct error *err);
    /* Of struct measured_function, for the build that was just measured. The pointer may be NULL. */
    const GArray *(*functions)(void *data);
    bool (*stopped)(void); /* Whether to end early, with the builds so far. */
    void *data;
};

/* The simulations that come before the first build: how many there are at most, and then they themselves. */
size_t schedule_first_points(const struct schedule *schedule);
void schedule_search(const struct schedule *schedule, struct tuner *tuner);

/* Builds, and searches between builds. Fails on BUILD_ERROR, or if LLVM's default cannot be measured. */
bool schedule_run_builds(const struct schedule *schedule, struct tuner *tuner, struct error *err);

#endif
