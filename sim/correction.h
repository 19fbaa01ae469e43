/*
 * Corrects estimates from a few measured builds, and says how sure the result is. The error of the logarithm
 * of an estimate is taken as a Gaussian process: part of it grows with the estimated change, and the rest
 * is shared by builds that are alike.
 */
#ifndef SIM_CORRECTION_H
#define SIM_CORRECTION_H

#include "callgraph/base.h"

/* Standard deviations. */
struct error_model {
    double slope; /* of the factor by which estimated changes are off */
    double local; /* of the error that fades with distance */
    double noise; /* of the error that no two builds share */
};

struct belief {
    double mean, deviation;
};

struct correction;

/* `distances` has `count` rows of `count`. There is at least one build. */
struct correction *correction_new(struct error_model model, const double *estimated, const double *measured,
                                  const double *distances, size_t count);
void correction_free(struct correction *correction);

/* For a build with this estimate, at these distances from the measured ones. */
struct belief correction_apply(const struct correction *correction, double estimate, const double *distances);

/* The chance that the truth is at most `limit`, and by how much it is expected to fall under it. */
double belief_chance_under(struct belief belief, double limit);
double belief_gain_under(struct belief belief, double limit);

#endif
