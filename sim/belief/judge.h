/* What was measured of a real build, and the one figure of cost that it is judged by. */
#ifndef SIM_BELIEF_JUDGE_H
#define SIM_BELIEF_JUDGE_H

#include "sim/study/pairs.h"
#include "sim/study/workloads.h"

enum judge {
    JUDGE_COMMAND,      /* whatever a --confirm command prints */
    JUDGE_INSTRUCTIONS, /* as the user asked */
    JUDGE_TIME,
    JUDGE_SCALED_INSTRUCTIONS, /* Time is too noisy, so instructions are scaled to it. */
    /* Time is too noisy, and instructions were not counted, so the top of the time's interval is used. */
    JUDGE_NOISY_TIME,
};

/* As tune.json has them; ended by NULL. */
extern const char *const judge_names[];

/* What was measured on one of several workloads. */
struct workload_measurement {
    double instructions;
    struct time_change time;
};

/* A figure that was not measured is NAN. With several workloads, instructions and times are their weighted
 * geometric means. */
struct measurement {
    double size, file_bytes, instructions;
    double reported;         /* by a --confirm command; or for LLVM's default, the seconds of one run */
    struct time_change time; /* against LLVM's default; its `pairs` is 0 if it was not timed */
    bool timed_afresh; /* It was timed again after it was picked, so this timing has no selection bias. */
    struct workload_measurement workloads[MOST_WORKLOADS];
};

/* The logarithm of the ratio of its cost to that of `usual`, which is LLVM's default. */
double judged_cost(enum judge judge, const struct measurement *build, const struct measurement *usual);

/* The logarithm of a build's ratio to LLVM's default, with the variance of its measurement. */
struct observation {
    double value, variance;
};

/*
 * Gives an observation for each build, of which the first is LLVM's default. Timings are noisy and
 * instruction counts are not, so both are used. The change of time is regressed on the change of
 * instructions, and each timing is combined with that line by inverse-variance weighting.
 */
void judge_observe(enum judge judge, const struct measurement *builds, size_t count,
                   struct observation *observations);

/*
 * The slope of the change of time against the change of instructions, over real builds, and the standard
 * deviation about that line. bench/fit/priors.c fits both.
 */
#define TIME_PER_INSTRUCTION 0.76
#define TIME_SCATTER 0.018

#endif
