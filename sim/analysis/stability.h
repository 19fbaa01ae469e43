/* Measures how much a result depends on sampling noise, by running the same setting on resampled profiles. */
#ifndef SIM_ANALYSIS_STABILITY_H
#define SIM_ANALYSIS_STABILITY_H

#include "sim/testbed.h"

struct stability_options {
    unsigned resamples, seed;
    unsigned clump; /* samples that are drawn as one */
    unsigned jobs;  /* 0 uses every processor */
};

/* A call that some runs inline and others do not. */
struct unsteady {
    const char *context, *caller, *callee;
    uint64_t count; /* in the first run that inlined it */
    bool inlined;   /* with the profile as it is */
    unsigned flips; /* resamples that decide otherwise */
};
DEFINE_ARRAY(UnsteadyArray, struct unsteady);

struct stability {
    unsigned resamples;
    struct totals original, *resampled;
    unsigned steady;      /* calls that every run inlines */
    UnsteadyArray *flips; /* those that move most calls first */
    GStringChunk *strings;
};

/* The result does not depend on the number of jobs. NULL on failure. */
struct stability *stability_measure(struct testbed *testbed, const struct setting *setting,
                                    struct stability_options options, struct error *err);
/* Frees `flips`, the only part that points into the testbed, so that the rest can outlive the testbed. */
void stability_drop_flips(struct stability *stability);
void stability_free(struct stability *stability);

struct interval {
    double mean, deviation, low, high;
};

/* A figure over the resamples, with the range that holds the middle `confidence` (0 to 1) of them. */
struct interval stability_interval(const struct stability *stability, const struct figure *figure,
                                   double confidence);
/* Computes the mean, deviation and middle range of any values. It sorts them in place. */
struct interval interval_of(double *values, size_t count, double confidence);

typedef struct stability Stability;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stability, stability_free)

#endif
