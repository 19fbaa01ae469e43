/* What the files of the tuner share. */
#ifndef SIM_TUNE_PARTS_H
#define SIM_TUNE_PARTS_H

#include "sim/tune/tune.h"

/* How far the estimates of size, or of cost, are to be trusted. */
struct doubts {
    struct error_model model;
    /*
     * The share of a lesson that is believed. Where clang inlines otherwise than the simulator, one
     * function's surprise is another's with the sign turned, and a new candidate may keep only one of the
     * two.
     */
    double lesson_trust;
    double gaps[GAP_COUNT]; /* the deviation of the error that a gap of 1 between two fingerprints brings */
};

extern const struct doubts tuner_doubts[JUDGED];

/* The variance of the difference between the errors of two builds. */
double doubts_distance(const struct doubts *doubts, const double gaps[GAP_COUNT]);

/* What is kept of a build that was measured function by function. */
struct taught_build {
    GArray *orders;     /* of struct order: those that give each of its functions its tree */
    struct span *spans; /* in them, for each function */
};

/* Brings the beliefs and the promises up to date. */
void tuner_appraise(struct tuner *tuner);

/* The best that keeps to the limits, of the default and the builds. NONE if none does. */
uint32_t tuner_best_known(const struct tuner *tuner);

/* The logarithm of a measured candidate's ratio to LLVM's default. */
double tuner_outcome(const struct tuner *tuner, uint32_t index, int by);

/* Adds a candidate that the runner has just run. Its spot, setting, origin and moves are set. */
void tuner_adopt(struct tuner *tuner, struct candidate_build candidate, const struct runner *runner);

#endif
