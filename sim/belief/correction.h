/*
 * Corrects estimates from a few measured builds, and says how sure the result is. This is Gaussian process
 * regression on the residual, which is the logarithm of a measured change less that of the estimated one.
 * Part of the residual grows with the estimate. The rest is a Brownian motion over fingerprints: it is 0 for
 * LLVM's default, and two builds differ in it by a variance that grows with the gaps between them.
 */
#ifndef SIM_BELIEF_CORRECTION_H
#define SIM_BELIEF_CORRECTION_H

#include "sim/belief/fingerprint.h"
#include "sim/belief/judge.h"

/* What is expected of the residuals before any build. */
struct prior {
    double gains_kept;      /* the share of an estimated fall that is real */
    double slope;           /* the deviation of the factor by which changes are off */
    double gaps[GAP_COUNT]; /* the deviation that a gap of 1 brings */
};

/* bench/fit/priors.c fits them to real builds. */
extern const struct prior size_prior, instructions_prior, time_prior;

/* A build as the simulator has it. */
struct simulated_build {
    double estimate; /* the logarithm of its ratio to LLVM's default */
    const struct fingerprint *fingerprint;
};

struct belief {
    double mean, deviation;
};

struct correction;

/* The first build is LLVM's default. The arguments must outlive the result. */
struct correction *correction_new(const struct prior *prior, const struct simulated_build *builds,
                                  const struct observation *observed, size_t count);
void correction_free(struct correction *correction);

/* For a build that has not been made. */
struct belief correction_apply(const struct correction *correction, struct simulated_build build);

/* The chance that the truth is at most `limit`, and the expected improvement on it. */
double belief_chance_under(struct belief belief, double limit);
double belief_gain_under(struct belief belief, double limit);

#endif
