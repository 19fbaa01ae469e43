/* What was measured of a real build, and the one figure of cost that it is judged by. */
#ifndef SIM_BELIEF_JUDGE_H
#define SIM_BELIEF_JUDGE_H

#include "sim/study/pairs.h"

enum judge {
    JUDGE_COMMAND,      /* whatever a --confirm command prints */
    JUDGE_INSTRUCTIONS, /* as the user asked */
    JUDGE_TIME,
    JUDGE_SCALED_INSTRUCTIONS, /* Time is too noisy, so instructions are scaled to it. */
    JUDGE_NOISY_TIME,          /* The same with no instructions: the top of the time's interval counts. */
};

/* As tune.json has them; ended by NULL. */
extern const char *const judge_names[];

/* A figure that was not measured is NAN. */
struct measurement {
    double size, file_bytes, instructions;
    double reported;         /* by a --confirm command; or for LLVM's default, the seconds of one run */
    struct time_change time; /* against LLVM's default; its `pairs` is 0 if it was not timed */
    bool timed_afresh;       /* That timing had no part in picking it out. */
};

/* The logarithm of the ratio of its cost to that of `usual`, which is LLVM's default. */
double judged_cost(enum judge judge, const struct measurement *build, const struct measurement *usual);

/* The same logarithm, as a search should learn it. */
struct observation {
    double value, variance;
};

/*
 * Timings are noisy and instructions are not, so a search learns from both. This fits the program's own time
 * for an instruction to the builds, of which LLVM's default is the first, and weighs each timing against that
 * line by their variances.
 */
void judge_observe(enum judge judge, const struct measurement *builds, size_t count,
                   struct observation *observations);

/* Over real builds: the change of time for a change of instructions, and the deviation from that line.
 * bench/fit/priors.c fits both. */
#define TIME_PER_INSTRUCTION 0.76
#define TIME_SCATTER 0.018

#endif
