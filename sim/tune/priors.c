/* The tuner's priors. `make check-constants` prints these lines from datasets/builds.tsv. */
#include "sim/tune/correction.h"

// clang-format off
const struct prior size_prior = {
    .gains_kept = 1, .slope = 0.14,
    .gaps = {[GAP_BYTES] = 0.063, [GAP_CALLS] = 0.023, [GAP_LEVELS] = 0.033, [GAP_ALL_LEVELS] = 0.0081, [GAP_ANY] = 0.0019},
};

const struct prior instructions_prior = {
    .gains_kept = 0.8, .slope = 0.25,
    .gaps = {[GAP_BYTES] = 0.0048, [GAP_CALLS] = 0.086, [GAP_LEVELS] = 0.0082, [GAP_ALL_LEVELS] = 0.0062, [GAP_ANY] = 0.007},
};

const struct prior time_prior = {
    .gains_kept = 1, .slope = 0.38,
    .gaps = {[GAP_BYTES] = 0.024, [GAP_CALLS] = 0.052, [GAP_LEVELS] = 0.015, [GAP_ALL_LEVELS] = 0.005, [GAP_ANY] = 0.0038},
};
// clang-format on
