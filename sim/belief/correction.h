/*
 * Corrects the simulator's estimates from a few measured builds, and says how certain the result is.
 *
 * This is Gaussian process regression on the residual: the logarithm of a build's measured ratio to LLVM's
 * default, less that of its estimated ratio. The kernel has two parts. One is linear in the estimate, for
 * changes that are all off by one factor. The other is a Brownian motion over fingerprints: it is 0 at LLVM's
 * default, and the variance of its difference between two builds grows with the distances between their
 * fingerprints.
 */
#ifndef SIM_BELIEF_CORRECTION_H
#define SIM_BELIEF_CORRECTION_H

#include "sim/belief/fingerprint.h"
#include "sim/belief/judge.h"

/* The hyperparameters: what is expected of the residuals before any build is measured. */
struct prior {
    double gains_kept;      /* the share of an estimated fall that is real */
    double slope;           /* the standard deviation of the factor by which changes are off */
    double gaps[GAP_COUNT]; /* the standard deviation that a gap of 1 adds */
};

/* bench/fit/priors.c fits them to real builds. */
extern const struct prior size_prior, instructions_prior, time_prior;

/* A build as the simulator has it. */
struct simulated_build {
    double estimate; /* the logarithm of its ratio to LLVM's default */
    const struct fingerprint *fingerprint;
};

/* A posterior: the normal distribution of the logarithm of a build's real ratio to LLVM's default. */
struct belief {
    double mean, deviation;
};

struct correction;

/* The first build is LLVM's default. The arguments must outlive the result. */
struct correction *correction_new(const struct prior *prior, const struct simulated_build *builds,
                                  const struct observation *observed, size_t count);
void correction_free(struct correction *correction);

/* The posterior for a build that has not been made. */
struct belief correction_apply(const struct correction *correction, struct simulated_build build);

/* The probability that the real value is at most `limit`. */
double belief_chance_under(struct belief belief, double limit);
/*
 * The expected improvement: the mean amount by which the real value is under `limit`, counting 0 where it is
 * over.
 */
double belief_expected_improvement(struct belief belief, double limit);

#endif
