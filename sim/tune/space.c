#include "sim/tune/space.h"

#include "sim/export/flags.h"

#include <gsl/gsl_randist.h>
#include <string.h>

/* How far apart two points are for having different policies: see space_distance(). */
#define POLICY_DISTANCE 0.6
/*
 * How often a parameter that moves goes back to its default, which keeps the result's list of options short.
 */
#define RETURN_CHANCE 0.2
/*
 * A cut-off at coordinate p takes in the share 1 - 10^(-CUT_DECADES * p): none at 0, 90% at 0.4, and 99% at
 * 0.8.
 */
#define CUT_DECADES 2.5
/* How far apart two points are whose cut-offs lie at opposite ends: see space_distance(). */
#define CUT_WEIGHT 0.6

static const struct setting *base_of(const struct space *space, uint32_t base)
{
    return &space->bases->at[base];
}

static bool is_for(const struct space *space, const struct setting *base, enum tuned_for when)
{
    bool inlines = base->policy != &policy_none;
    switch (when) {
    case TUNED_IF_INLINING:
        return inlines;
    case TUNED_IN_FLAGS:
        return inlines && !setting_always_needs_profile(base);
    case TUNED_IN_PLANS:
        return setting_always_needs_profile(base);
    case TUNED_IF_ACCURATE:
        return space->allow_accurate;
    default:
        return when == TUNED_ALWAYS;
    }
}

static bool is_given(const struct setting *base, uint32_t index)
{
    return !param_is_initial(setting_param(base, index), base->values[index]);
}

static bool is_movable(const struct space *space, const struct setting *base, uint32_t index)
{
    return is_for(space, base, setting_param(base, index)->tuning.when) && !is_given(base, index) &&
           !(space->fixed & param_bit(index)) &&
           !(index == P_HOT_COUNT && is_given(base, P_HOT_PERCENTILE)) &&
           !(index == P_COLD_COUNT && is_given(base, P_COLD_PERCENTILE));
}

static double span_of(const struct tuning *tuning)
{
    return log((tuning->high + tuning->offset) / (tuning->low + tuning->offset));
}

static double usual_coordinate(const struct space *space, const struct setting *base, uint32_t index)
{
    const struct param *param = setting_param(base, index);
    const struct tuning *tuning = &param->tuning;
    if (tuning->when == TUNED_NEVER)
        return 0;
    double usual = isnan(param->initial) ? tuning->usual : param->initial;
    if (index == P_COLD_COUNT)
        usual = space->cold_count / MAX(space->hot_count, 1);
    return log((MIN(usual, tuning->high) + tuning->offset) / (tuning->low + tuning->offset)) /
           span_of(tuning);
}

struct space_point space_origin(const struct space *space, uint32_t base)
{
    struct space_point point = {.base = base, .cuts = {1, 1}};
    for (uint32_t i = 0; i < setting_param_count(base_of(space, base)); i++)
        point.coordinates[i] = usual_coordinate(space, base_of(space, base), i);
    return point;
}

struct space_point space_mix(const struct space *space, uint32_t base, uint32_t mix)
{
    static const double cuts[SPACE_MIXES][CUTS] = {{0, 0},     {0, 1},     {0, 0.6},
                                                   {0.2, 0.6}, {0.4, 0.8}, {0.8, 0.8}};
    struct space_point point = space_origin(space, base);
    memcpy(point.cuts, cuts[mix], sizeof point.cuts);
    return point;
}

bool space_moves_levels(const struct space *space, uint32_t base)
{
    const struct setting *setting = base_of(space, base);
    return !is_given(setting, P_OPTIMIZE_FOR) && !is_given(setting, P_VETOES) &&
           !is_given(setting, setting_list_param(setting));
}

static double share_at(double coordinate)
{
    return coordinate < 1 ? 1 - round_to_digits(pow(10, -CUT_DECADES * coordinate), 2) : 1;
}

struct level_shares space_levels(const struct space *space, const struct space_point *point)
{
    const double *cuts = point->cuts;
    if (!space_moves_levels(space, point->base))
        return (struct level_shares){1, 1};
    if (!(setting_always_needs_profile(base_of(space, point->base)) ? space->lists_in_plans
                                                                    : space->lists_in_flags))
        return (struct level_shares){round(cuts[CUT_FOR_SPEED]), round(cuts[CUT_FOR_SIZE])};
    return (struct level_shares){share_at(cuts[CUT_FOR_SPEED]),
                                 share_at(MAX(cuts[CUT_FOR_SPEED], cuts[CUT_FOR_SIZE]))};
}

static double step_from(double coordinate, double step_size, gsl_rng *random)
{
    double stepped = coordinate + gsl_ran_gaussian(random, step_size);
    return step_size < 1 ? CLAMP(stepped, 0, 1) : gsl_rng_uniform(random);
}

struct space_point space_move(const struct space *space, struct space_point from, double chance,
                              double step_size, gsl_rng *random)
{
    const struct setting *base = base_of(space, from.base);
    uint32_t movable[SETTING_PARAM_LIMIT];
    unsigned long count = 0;
    for (uint32_t i = 0; i < setting_param_count(base); i++) {
        if (is_movable(space, base, i))
            movable[count++] = i;
        else
            from.coordinates[i] = usual_coordinate(space, base, i);
    }
    for (unsigned long i = 0, sure = gsl_rng_uniform_int(random, MAX(count, 1)); i < count; i++) {
        double *coordinate = &from.coordinates[movable[i]];
        if (i != sure && gsl_rng_uniform(random) >= chance)
            continue;
        if (setting_param(base, movable[i])->kind == PARAM_FLAG)
            *coordinate = 1 - *coordinate;
        else if (gsl_rng_uniform(random) < RETURN_CHANCE)
            *coordinate = usual_coordinate(space, base, movable[i]);
        else
            *coordinate = step_from(*coordinate, step_size, random);
    }
    for (int cut = 0; cut < CUTS; cut++)
        if (step_size >= 1 || gsl_rng_uniform(random) < chance)
            from.cuts[cut] = step_from(from.cuts[cut], step_size, random);
    return from;
}

struct setting space_setting(const struct space *space, const struct space_point *point)
{
    const struct setting *base = base_of(space, point->base);
    struct setting setting = *base;
    for (uint32_t i = 0; i < setting_param_count(base); i++) {
        if (!is_movable(space, base, i) || point->coordinates[i] == usual_coordinate(space, base, i))
            continue;
        const struct param *param = setting_param(base, i);
        const struct tuning *tuning = &param->tuning;
        double unit = i == P_HOT_COUNT || i == P_COLD_COUNT ? MAX(space->hot_count, 1) : 1;
        double value =
            ((tuning->low + tuning->offset) * exp(point->coordinates[i] * span_of(tuning))) - tuning->offset;
        value = round_to_digits(MAX(value, tuning->low) * unit, 2);
        value = param->kind == PARAM_REAL ? round(value * 100) / 100 : round(value);
        setting.values[i] = CLAMP(value, param->min, param->max);
    }
    double *values = setting.values;
    if (space_moves_levels(space, point->base))
        values[P_OPTIMIZE_FOR] = levels_for_the_rest(space_levels(space, point));
    double hot = isnan(values[P_HOT_COUNT]) ? space->hot_count : values[P_HOT_COUNT];
    /*
     * The cold count stays well under the hot one. Code that was both hot and cold would be inlined for speed
     * and then compiled for size.
     */
    if (is_movable(space, base, P_COLD_COUNT) && values[P_COLD_COUNT] > floor(hot / 2))
        values[P_COLD_COUNT] = floor(hot / 2);
    /* LLVM drops its threshold for cold callees when it is given a general one, unless that is given too. */
    if (is_given(&setting, P_INLINE_THRESHOLD) && !is_given(base, P_INLINE_THRESHOLD) &&
        !is_given(base, P_COLD_CALLEE_THRESHOLD) && !(space->fixed & param_bit(P_COLD_CALLEE_THRESHOLD)))
        values[P_COLD_CALLEE_THRESHOLD] = values[P_COLD_CALLSITE_THRESHOLD];
    return setting;
}

/* The squared distance along some of the parameters of a point's base. */
static double squares_between(const struct space *space, const struct space_point *a,
                              const struct space_point *b, uint32_t first, uint32_t end)
{
    double squares = 0;
    for (uint32_t i = first; i < end; i++) {
        double step = setting_param(base_of(space, a->base), i)->tuning.weight *
                      (a->coordinates[i] - b->coordinates[i]);
        squares += step * step;
    }
    return squares;
}

static double squares_from_origin(const struct space *space, const struct space_point *point)
{
    const struct space_point origin = space_origin(space, point->base);
    return squares_between(space, point, &origin, COMMON_PARAM_COUNT,
                           setting_param_count(base_of(space, point->base)));
}

double space_distance(const struct space *space, const struct space_point *a, const struct space_point *b)
{
    const struct setting *base = base_of(space, a->base);
    double squares = 0;
    for (int cut = 0; cut < CUTS; cut++)
        squares += pow(CUT_WEIGHT * (a->cuts[cut] - b->cuts[cut]), 2);
    if (base->policy == base_of(space, b->base)->policy)
        return sqrt(squares + squares_between(space, a, b, 0, setting_param_count(base)));
    return sqrt(squares + (POLICY_DISTANCE * POLICY_DISTANCE) +
                squares_between(space, a, b, 0, COMMON_PARAM_COUNT) + squares_from_origin(space, a) +
                squares_from_origin(space, b));
}
