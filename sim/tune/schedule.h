/* The course of a tune: which policies it starts from, and how it shares out simulations and real builds. */
#ifndef SIM_TUNE_SCHEDULE_H
#define SIM_TUNE_SCHEDULE_H

#include "sim/tune/choice.h"

/* The settings that a search starts from: the built-in policies, with the common values of `given`. */
SettingArray *tune_bases(const struct testbed *testbed, const struct setting *given, bool flags_only);

struct schedule {
    size_t points;     /* settings to simulate in all */
    size_t call_runs;  /* simulations for the search by call, in all */
    unsigned builds;   /* real builds in all, at least 2; or 0 for none */
    unsigned parallel; /* how many of them to make at once, at least 1 */
    /*
     * Whether LLVM's default is built in a round of its own, as when an earlier tune's builds may be reused
     * after it.
     */
    bool default_alone;
    /*
     * Builds candidates at once, numbered from `first`, and gives the tuner their results. It may add more
     * from an earlier tune. Until LLVM's default is measured, it gives none. It fails if the tune cannot go
     * on.
     */
    bool (*build)(void *data, struct tuner *tuner, unsigned first, const Uint32Array *candidates,
                  struct error *err);
    bool (*stopped)(void); /* Whether to end early, with the builds so far. */
    void *data;
};

/* The most simulations that come before the first build. */
size_t schedule_first_points(const struct schedule *schedule);
/* Runs the simulations that come before the first build. */
void schedule_search(const struct schedule *schedule, struct tuner *tuner);

/* Builds, and searches between builds. Fails if `build` does, or if LLVM's default cannot be measured. */
bool schedule_run_builds(const struct schedule *schedule, struct tuner *tuner, struct error *err);

#endif
