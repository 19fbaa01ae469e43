/*
 * Corrects estimates from a few measured builds, and says how sure the result is. The error of the logarithm
 * of an estimated change is taken as a Gaussian process: part of it grows with that change, and the rest
 * wanders off from 0 as builds get less like the first.
 */
#ifndef SIM_TUNE_CORRECTION_H
#define SIM_TUNE_CORRECTION_H

#include "callgraph/support/base.h"

struct error_model {
    double gains_kept;             /* the share of an estimated fall that is expected to be real */
    double gain_slope, loss_slope; /* deviations of the factors by which falls and rises are off */
    double noise;                  /* deviation of the error that no two builds share */
};

struct belief {
    double mean, deviation;
};

struct correction;

/*
 * The first build is the one that changes count from. `distances` has `count` rows of `count`; each is the
 * variance of the difference between two builds' errors.
 */
struct correction *correction_new(struct error_model model, const double *estimated, const double *measured,
                                  const double *distances, size_t count);
void correction_free(struct correction *correction);

/* For a build with this estimate, at these distances from the measured ones. */
struct belief correction_apply(const struct correction *correction, double estimate, const double *distances);

/* The chance that the truth is at most `limit`, and by how much it is expected to fall under it. */
double belief_chance_under(struct belief belief, double limit);
double belief_gain_under(struct belief belief, double limit);

#endif
