/* Finished runs of `tune --run`, reduced to what the tuner knew before each build. */
#ifndef BENCH_TUNING_RUNS_H
#define BENCH_TUNING_RUNS_H

#include "sim/tune/tune.h"

#include <jansson.h>

/*
 * A list of the builds that were measured, LLVM's default first; NULL on failure. Each has pairs of
 * logarithms, for size and cost: `plain`, `measured`, and in `taught` one for each count of builds that have
 * been learnt, from 1. Its `gaps` have those of its fingerprint from each build's.
 */
json_t *run_read(const char *study, const char *tuned, struct error *err);

#endif
