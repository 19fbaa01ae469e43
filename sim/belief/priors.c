/* The tuner's priors. `make check-constants` prints these lines from datasets/builds.tsv. */
#include "sim/belief/correction.h"

const struct prior size_prior = {
    .gains_kept = 0.96,
    .slope = 0.12,
    .gaps[GAP_BYTES] = 0.058,
    .gaps[GAP_CALLS] = 0.019,
    .gaps[GAP_LEVELS] = 0.048,
    .gaps[GAP_ALL_LEVELS] = 0.0078,
    .gaps[GAP_ALL_CALLS] = 0.26,
    .gaps[GAP_MARKS] = 0.01,
    .gaps[GAP_ANY] = 0.002,
};

const struct prior instructions_prior = {
    .gains_kept = 0.87,
    .slope = 0.15,
    .gaps[GAP_BYTES] = 0.0094,
    .gaps[GAP_CALLS] = 0.075,
    .gaps[GAP_LEVELS] = 0.0095,
    .gaps[GAP_ALL_LEVELS] = 0.0065,
    .gaps[GAP_ALL_CALLS] = 0.24,
    .gaps[GAP_MARKS] = 0.012,
    .gaps[GAP_ANY] = 0.007,
};

const struct prior time_prior = {
    .gains_kept = 1,
    .slope = 0.13,
    .gaps[GAP_BYTES] = 0.018,
    .gaps[GAP_CALLS] = 0.061,
    .gaps[GAP_LEVELS] = 0.021,
    .gaps[GAP_ALL_LEVELS] = 0.0077,
    .gaps[GAP_ALL_CALLS] = 0.18,
    .gaps[GAP_MARKS] = 0.0075,
    .gaps[GAP_ANY] = 0.0049,
};
