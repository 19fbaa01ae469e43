#include "sim/belief/judge.h"

#include <math.h>

/* The prior slope, TIME_PER_INSTRUCTION, weighs as much as one build with this change of instructions. */
#define SLOPE_PRIOR_CHANGE 0.04

const char *const judge_names[] = {[JUDGE_COMMAND] = "confirm",
                                   [JUDGE_INSTRUCTIONS] = "instructions",
                                   [JUDGE_TIME] = "time",
                                   [JUDGE_SCALED_INSTRUCTIONS] = "scaled-instructions",
                                   [JUDGE_NOISY_TIME] = "noisy-time",
                                   NULL};

static double instructions_change(const struct measurement *build, const struct measurement *usual)
{
    return log(build->instructions / usual->instructions);
}

double judged_cost(enum judge judge, const struct measurement *build, const struct measurement *usual)
{
    if (build == usual)
        return 0;
    switch (judge) {
    case JUDGE_COMMAND:
        return log(build->reported / usual->reported);
    case JUDGE_INSTRUCTIONS:
        return instructions_change(build, usual);
    case JUDGE_SCALED_INSTRUCTIONS:
        return TIME_PER_INSTRUCTION * instructions_change(build, usual);
    case JUDGE_NOISY_TIME:
        return build->time.high;
    default:
        return time_change_credited(build->time);
    }
}

static struct observation timing_of(const struct measurement *build)
{
    return (struct observation){build->time.median, pow(time_change_deviation(build->time), 2)};
}

/* This program's own slope of time against instructions, by weighted least squares through the origin. */
static double own_slope(const struct measurement *builds, size_t count)
{
    double squares = pow(SLOPE_PRIOR_CHANGE / TIME_SCATTER, 2), products = squares * TIME_PER_INSTRUCTION;
    for (size_t i = 1; i < count; i++) {
        struct observation timing = timing_of(&builds[i]);
        double change = instructions_change(&builds[i], builds);
        double weight = 1 / (timing.variance + (TIME_SCATTER * TIME_SCATTER));
        squares += weight * change * change;
        products += weight * change * timing.value;
    }
    return products / squares;
}

void judge_observe(enum judge judge, const struct measurement *builds, size_t count,
                   struct observation *observations)
{
    bool timed = judge == JUDGE_TIME || judge == JUDGE_NOISY_TIME;
    double slope = timed ? own_slope(builds, count) : NAN;
    for (size_t i = 0; i < count; i++) {
        struct observation *seen = &observations[i];
        *seen = timed && i ? timing_of(&builds[i])
                           : (struct observation){judged_cost(judge, &builds[i], builds), 0};
        if (isnan(slope))
            continue;
        double line_weight = seen->variance / (seen->variance + (TIME_SCATTER * TIME_SCATTER));
        seen->value += line_weight * ((slope * instructions_change(&builds[i], builds)) - seen->value);
        seen->variance *= 1 - line_weight;
    }
}
