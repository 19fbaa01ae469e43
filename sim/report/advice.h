/* The settings that a report recommends, and what each changes from LLVM's default. */
#ifndef SIM_REPORT_ADVICE_H
#define SIM_REPORT_ADVICE_H

#include "sim/sweep/overview.h"

#include <jansson.h>

enum aim { AIM_SIZE, AIM_SPEED, AIM_COUNT };

/* A setting for size may execute this share more instructions, which is less than the estimates can tell. */
#define SIZE_AIM_TOLERANCE 0.01

/* The point that is LLVM's default. */
uint32_t advice_default(const struct overview *overview);

/*
 * The smallest point within that tolerance, or the fastest that is no larger, by estimate. NONE if none beats
 * the default, or if the estimates are guesses. It is none that `tuning`, which may be NULL, has built.
 */
uint32_t advice_pick(const struct overview *overview, enum aim aim, const json_t *tuning);

/*
 * The same among the real builds of a tuning, by their measurements; NULL if none beats the default. For the
 * tuning's own goal it is the build that `tune` chose, which may be the default.
 */
json_t *advice_measured_pick(const json_t *tuning, enum aim aim);

struct function_shift {
    uint32_t function;
    double bytes[2], calls[2]; /* under LLVM's default, and under the setting; the calls are those it makes */
};
DEFINE_ARRAY(FunctionShiftArray, struct function_shift);

/* Of struct function_shift, for each function in either binary; the greatest change of bytes first. */
FunctionShiftArray *advice_changes(const struct runner *usual, const struct runner *other);

#endif
