/* The tuner's priors. `make check-constants` prints these lines from datasets/builds.tsv. */
#include "sim/belief/correction.h"

// clang-format off
const struct prior size_prior = {
    .gains_kept = 0.96, .slope = 0.097,
    .gaps = {[GAP_BYTES] = 0.062, [GAP_CALLS] = 0.011, [GAP_LEVELS] = 0.048, [GAP_ALL_LEVELS] = 0.0063, [GAP_MARKS] = 0.01, [GAP_ANY] = 0.0016},
};

const struct prior instructions_prior = {
    .gains_kept = 0.87, .slope = 0.26,
    .gaps = {[GAP_BYTES] = 0.0074, [GAP_CALLS] = 0.11, [GAP_LEVELS] = 0.0065, [GAP_ALL_LEVELS] = 0.0051, [GAP_MARKS] = 0.012, [GAP_ANY] = 0.0076},
};

const struct prior time_prior = {
    .gains_kept = 1, .slope = 0.24,
    .gaps = {[GAP_BYTES] = 0.022, [GAP_CALLS] = 0.074, [GAP_LEVELS] = 0.018, [GAP_ALL_LEVELS] = 0.0063, [GAP_MARKS] = 0.0066, [GAP_ANY] = 0.0043},
};
// clang-format on
