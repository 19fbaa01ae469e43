#include "sim/tune/choice.h"

#include "sim/tune/parts.h"

/* A build within this of the best is as good. */
static const double as_good[JUDGED] = {[BY_SIZE] = 0.01, [BY_COST] = 0.002};

/* Every figure is a ratio to the default, so the default's is known before it is built. */
static bool is_known(const struct tuner *tuner, uint32_t index)
{
    enum candidate_state state = tuner_candidate(tuner, index)->state;
    return index == TUNE_DEFAULT || state == CANDIDATE_MEASURED || state == CANDIDATE_PENDING;
}

static bool is_allowed(const struct tuner *tuner, uint32_t index, const double limits[JUDGED])
{
    return is_known(tuner, index) && !tuner_candidate(tuner, index)->barred &&
           tuner_outcome(tuner, index, BY_SIZE) <= limits[BY_SIZE] &&
           tuner_outcome(tuner, index, BY_COST) <= limits[BY_COST];
}

/* The other figure breaks a tie. */
static bool is_better(const struct tuner *tuner, uint32_t a, uint32_t b, int by)
{
    int order = COMPARE(tuner_outcome(tuner, a, by), tuner_outcome(tuner, b, by));
    int other = by == BY_SIZE ? BY_COST : BY_SIZE;
    return order ? order < 0 : tuner_outcome(tuner, a, other) < tuner_outcome(tuner, b, other);
}

static uint32_t best_within(const struct tuner *tuner, const double limits[JUDGED], int by)
{
    uint32_t best = NONE;
    for (uint32_t i = 0; i < tuner->candidates->len; i++)
        if (is_allowed(tuner, i, limits) && (best == NONE || is_better(tuner, i, best, by)))
            best = i;
    return best;
}

uint32_t tuner_incumbent(const struct tuner *tuner)
{
    return best_within(tuner, tuner->limits, (int)tuner->options.goal);
}

uint32_t tuner_smallest_within(const struct tuner *tuner, double tolerance)
{
    return best_within(tuner, (const double[]){[BY_SIZE] = INFINITY, [BY_COST] = log1p(tolerance) + ROUNDING},
                       BY_SIZE);
}

/*
 * Simpler results stay valid for longer as the sources change: flags longest, then a list of functions, then
 * a profile with single calls marked.
 */
enum complexity { ONE_FLAG, FLAGS, LIST, MARKED_PROFILE };

static enum complexity complexity_of(const struct tuner *tuner, uint32_t index)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    if (index == TUNE_DEFAULT || candidate->rival)
        return ONE_FLAG;
    if (candidate->needs_profile)
        return MARKED_PROFILE;
    return candidate->setting.directives ? LIST : FLAGS;
}

static bool is_as_good(const struct tuner *tuner, uint32_t index, uint32_t best)
{
    int by = (int)tuner->options.goal;
    return is_allowed(tuner, index, tuner->limits) &&
           tuner_outcome(tuner, index, by) <= tuner_outcome(tuner, best, by) + as_good[by];
}

/*
 * The cost that the table of builds shows. For time, that is the median, even of a gain that is too uncertain
 * to be credited.
 */
static double shown_cost(const struct tuner *tuner, uint32_t index)
{
    return tuner->judge == JUDGE_TIME ? tuner_candidate(tuner, index)->measured.time.median
                                      : tuner_outcome(tuner, index, BY_COST);
}

static bool beats_on_both(const struct tuner *tuner, uint32_t a, uint32_t b)
{
    return tuner_outcome(tuner, a, BY_SIZE) < tuner_outcome(tuner, b, BY_SIZE) &&
           shown_cost(tuner, a) <= shown_cost(tuner, b);
}

/*
 * Whether a build's cost is free of selection bias. The timing by which a build was picked tends to be too
 * low, so it needs a second one.
 */
static bool is_confirmed(const struct tuner *tuner, uint32_t index)
{
    const struct measurement *measured = &tuner_candidate(tuner, index)->measured;
    return !measured->time.pairs || measured->timed_afresh;
}

static bool is_preferred(const struct tuner *tuner, uint32_t a, uint32_t b)
{
    if (is_confirmed(tuner, a) != is_confirmed(tuner, b))
        return is_confirmed(tuner, a);
    if (complexity_of(tuner, a) != complexity_of(tuner, b))
        return complexity_of(tuner, a) < complexity_of(tuner, b);
    return is_better(tuner, a, b, (int)tuner->options.goal);
}

static uint32_t choose_measured(const struct tuner *tuner, uint32_t best)
{
    uint32_t chosen = best;
    for (guint place = 0; place < tuner->builds->len; place++) {
        uint32_t index = tuner_build(tuner, place);
        if (is_as_good(tuner, index, best) && is_preferred(tuner, index, chosen))
            chosen = index;
    }
    for (guint place = 0; place < tuner->builds->len; place++) {
        uint32_t index = tuner_build(tuner, place);
        if (complexity_of(tuner, index) == ONE_FLAG && is_allowed(tuner, index, tuner->limits) &&
            beats_on_both(tuner, index, chosen))
            chosen = index;
    }
    return chosen;
}

uint32_t tuner_choose(struct tuner *tuner)
{
    uint32_t best = tuner_incumbent(tuner);
    if (tuner->builds->len)
        return best == NONE ? NONE : choose_measured(tuner, best);
    tuner_update_beliefs(tuner);
    double most = best == NONE ? -INFINITY : 0;
    for (uint32_t i = TUNE_DEFAULT + 1; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->acquisition > most && candidate->estimated[BY_SIZE] <= tuner->limits[BY_SIZE] &&
            candidate->estimated[BY_COST] <= tuner->limits[BY_COST]) {
            best = i;
            most = candidate->acquisition;
        }
    }
    return best;
}

/*
 * A gain is credited only once its whole interval is a gain. A small one needs the longer, second timing to
 * show that.
 */
static bool may_be_faster(const struct tuner *tuner, uint32_t index, uint32_t chosen)
{
    return tuner->options.goal == GOAL_SPEED && is_allowed(tuner, index, tuner->limits) &&
           shown_cost(tuner, index) < tuner_outcome(tuner, chosen, BY_COST) - as_good[BY_COST];
}

/*
 * On a noisy machine, a build is judged by the top of its time's confidence interval. If its median is good
 * enough, more pairs of runs may narrow the interval until the top is too.
 */
static bool lacks_only_pairs(const struct tuner *tuner, uint32_t candidate)
{
    const struct measurement *measured = &tuner_candidate(tuner, candidate)->measured;
    return tuner->judge == JUDGE_NOISY_TIME &&
           measured->time.median <= tuner_turning_point(tuner, measured->size);
}

bool tuner_may_choose(struct tuner *tuner, uint32_t candidate)
{
    uint32_t chosen = tuner_choose(tuner);
    if (chosen == NONE || candidate == chosen)
        return candidate == chosen;
    if (may_be_faster(tuner, candidate, chosen) || lacks_only_pairs(tuner, candidate))
        return true;
    return is_as_good(tuner, candidate, tuner_incumbent(tuner)) &&
           (!is_confirmed(tuner, chosen) || complexity_of(tuner, candidate) < complexity_of(tuner, chosen));
}

double tuner_turning_point(const struct tuner *tuner, double size)
{
    double change = log(size / tuner_candidate(tuner, TUNE_DEFAULT)->measured.size);
    uint32_t best = tuner_incumbent(tuner);
    if (change > tuner->limits[BY_SIZE])
        return NAN;
    if (tuner->options.goal == GOAL_SPEED)
        return best == NONE ? 0 : tuner_outcome(tuner, best, BY_COST);
    return best == NONE || change <= tuner_outcome(tuner, best, BY_SIZE) + as_good[BY_SIZE]
               ? tuner->limits[BY_COST]
               : NAN;
}
