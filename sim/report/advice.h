/* The settings that a report recommends, and what each changes from LLVM's default. */
#ifndef SIM_REPORT_ADVICE_H
#define SIM_REPORT_ADVICE_H

#include "sim/sweep/overview.h"

#include <jansson.h>

enum aim { AIM_SIZE, AIM_SPEED, AIM_COUNT };

/* A setting for size may execute more instructions by this share, which is within the estimates' error. */
#define SIZE_AIM_TOLERANCE 0.01

/* The point that is LLVM's default. */
uint32_t advice_default(const struct overview *overview);

/*
 * Picks a point by its estimates: for size, the smallest within SIZE_AIM_TOLERANCE; for speed, the fastest
 * that is no larger than the default. It skips points that `tuning`, which may be NULL, has built. Returns
 * NONE if none beats the default, or if the estimates are guesses.
 */
uint32_t advice_pick(const struct overview *overview, enum aim aim, const json_t *tuning);

/*
 * Picks among a tuning's real builds as advice_pick() does, but by their measurements. Returns NULL if none
 * beats the default. For the tuning's own goal, returns the build that `tune` chose, which may be the
 * default.
 */
json_t *advice_measured_pick(const json_t *tuning, enum aim aim);

struct function_shift {
    uint32_t function;
    double bytes[2], calls[2]; /* under LLVM's default, and under the setting; the calls are those it makes */
};
DEFINE_ARRAY(FunctionShiftArray, struct function_shift);

/* Lists each function that is in either binary, greatest change of bytes first. */
FunctionShiftArray *advice_changes(const struct runner *usual, const struct runner *other);

#endif
