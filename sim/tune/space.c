#include "sim/tune/space.h"

#include "sim/export/flags.h"
#include "sim/sweep/axis.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum audience {
    FOR_ALL,
    FOR_INLINERS, /* every policy but `none` */
    FOR_LLVMS,    /* LLVM's own two */
    FOR_OTHERS,   /* those that need an exported profile */
    FOR_BETTORS,  /* every policy, if profile-sample-accurate is allowed */
};

/* Places are spread evenly over log(value + offset). The two counts are in units of the default hot count. */
struct knob {
    const char *key;
    double low, high, offset, usual;
    double weight; /* in space_distance(), of a move from one end to the other */
    enum audience audience;
};

enum { HOT_COUNT, COLD_COUNT };

static const struct knob knobs[KNOB_COUNT] = {
    [HOT_COUNT] = {"hot-count", 0.1, 30, 0, 1, 1.5, FOR_ALL},
    [COLD_COUNT] = {"cold-count", 0, 2, 0.02, 0, 0.4, FOR_ALL},
    {"inline-threshold", 0, 400, 50, 225, 0.2, FOR_ALL},
    {"hint-threshold", 0, 600, 50, 325, 0.2, FOR_ALL},
    {"hot-callsite-threshold", 100, 8000, 0, 3000, 0.6, FOR_ALL},
    {"cold-callsite-threshold", 0, 60, 30, 45, 0.1, FOR_ALL},
    {"hot-threshold", 50, 8000, 0, 3000, 0.6, FOR_LLVMS},
    {"cold-threshold", 0, 150, 30, 45, 0.2, FOR_LLVMS},
    {"growth-limit", 1, 60, 0, 12, 0.4, FOR_INLINERS},
    {"max-bloat", 0, 300, 20, 300, 0.5, FOR_OTHERS},
    {"depth-weight", 0, 2, 1, 1, 0.2, FOR_OTHERS},
    {"climb", 0, 1, 1, 1, 0.3, FOR_OTHERS},
    {"min-gain", 0.05, 50, 0, 1, 0.8, FOR_OTHERS},
    {"anticipate", 0, 100, 100, 0, 0.2, FOR_OTHERS},
    {"profile-sample-accurate", 0, 1, 1, 0, 0.2, FOR_BETTORS},
};

#define POLICY_DISTANCE 0.6
/* How often a knob that moves goes back to its usual place, which keeps results short. */
#define RETURN_CHANCE 0.2

static const struct setting *base_of(const struct space *space, uint32_t base)
{
    return &ELEMENTS(space->bases, struct setting)[base];
}

static bool is_for(const struct space *space, const struct setting *base, enum audience audience)
{
    bool inlines = base->policy != &policy_none;
    switch (audience) {
    case FOR_INLINERS:
        return inlines;
    case FOR_LLVMS:
        return inlines && !setting_needs_profile(base);
    case FOR_OTHERS:
        return setting_needs_profile(base);
    default:
        return audience == FOR_ALL || space->allow_accurate;
    }
}

static bool is_given(const struct setting *base, uint32_t index)
{
    return !param_is_initial(setting_param(base, index), base->values[index]);
}

/* The parameter that a knob moves for a base, or NONE. */
static uint32_t param_of(const struct space *space, const struct setting *base, int knob)
{
    if (!is_for(space, base, knobs[knob].audience) ||
        (knob == HOT_COUNT && is_given(base, P_HOT_PERCENTILE)) ||
        (knob == COLD_COUNT && is_given(base, P_COLD_PERCENTILE)))
        return NONE;
    for (uint32_t i = 0; i < setting_param_count(base); i++)
        if (!strcmp(setting_param(base, i)->name, knobs[knob].key))
            return is_given(base, i) ? NONE : i;
    return NONE;
}

static double span_of(const struct knob *knob)
{
    return log((knob->high + knob->offset) / (knob->low + knob->offset));
}

static double usual_place(const struct space *space, int index)
{
    const struct knob *knob = &knobs[index];
    double usual = index == COLD_COUNT ? space->cold_count / MAX(space->hot_count, 1) : knob->usual;
    return log((MIN(usual, knob->high) + knob->offset) / (knob->low + knob->offset)) / span_of(knob);
}

struct spot space_origin(const struct space *space, uint32_t base)
{
    struct spot spot = {.base = base};
    for (int i = 0; i < KNOB_COUNT; i++)
        spot.places[i] = usual_place(space, i);
    return spot;
}

struct spot space_move(const struct space *space, struct spot from, double chance, double reach,
                       gsl_rng *random)
{
    const struct setting *base = base_of(space, from.base);
    int movable[KNOB_COUNT];
    unsigned long count = 0;
    for (int i = 0; i < KNOB_COUNT; i++) {
        if (param_of(space, base, i) != NONE)
            movable[count++] = i;
        else
            from.places[i] = usual_place(space, i);
    }
    for (unsigned long i = 0, sure = gsl_rng_uniform_int(random, MAX(count, 1)); i < count; i++) {
        double *place = &from.places[movable[i]];
        if (i != sure && gsl_rng_uniform(random) >= chance)
            continue;
        double step = gsl_ran_gaussian(random, reach), anywhere = gsl_rng_uniform(random);
        if (setting_param(base, param_of(space, base, movable[i]))->kind == PARAM_FLAG)
            *place = 1 - *place;
        else if (gsl_rng_uniform(random) < RETURN_CHANCE)
            *place = usual_place(space, movable[i]);
        else
            *place = reach < 1 ? CLAMP(*place + step, 0, 1) : anywhere;
    }
    return from;
}

struct setting space_setting(const struct space *space, const struct spot *spot)
{
    const struct setting *base = base_of(space, spot->base);
    struct setting setting = *base;
    for (int i = 0; i < KNOB_COUNT; i++) {
        const struct knob *knob = &knobs[i];
        uint32_t index = param_of(space, base, i);
        if (index == NONE || spot->places[i] == usual_place(space, i))
            continue;
        const struct param *param = setting_param(base, index);
        double value = ((knob->low + knob->offset) * exp(spot->places[i] * span_of(knob))) - knob->offset;
        value = round_to_digits(MAX(value, 0) * (i <= COLD_COUNT ? MAX(space->hot_count, 1) : 1), 2);
        value = param->kind == PARAM_REAL ? round(value * 100) / 100 : round(value);
        setting.values[index] = CLAMP(value, param->min, param->max);
    }
    double *values = setting.values;
    double hot = isnan(values[P_HOT_COUNT]) ? space->hot_count : values[P_HOT_COUNT];
    /* A count that is both hot and cold has its code inlined for speed and then compiled for size. */
    if (param_of(space, base, COLD_COUNT) != NONE && values[P_COLD_COUNT] > floor(hot / 2))
        values[P_COLD_COUNT] = floor(hot / 2);
    /* LLVM drops its threshold for cold callees when it is given a general one, unless that is given too. */
    if (is_given(&setting, P_INLINE_THRESHOLD) && !is_given(base, P_INLINE_THRESHOLD) &&
        !is_given(base, P_COLD_CALLEE_THRESHOLD))
        values[P_COLD_CALLEE_THRESHOLD] = values[P_COLD_CALLSITE_THRESHOLD];
    return setting;
}

double space_distance(const struct space *space, const struct spot *a, const struct spot *b)
{
    bool alike = base_of(space, a->base)->policy == base_of(space, b->base)->policy;
    double squares = alike ? 0 : POLICY_DISTANCE * POLICY_DISTANCE;
    for (int i = 0; i < KNOB_COUNT; i++) {
        double step = knobs[i].weight * (a->places[i] - b->places[i]);
        squares += step * step;
    }
    return sqrt(squares);
}
