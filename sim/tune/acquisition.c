/*
 * The acquisition function of the Bayesian optimisation, which says which candidate deserves a build. The
 * builds so far give a posterior for each candidate's real size and cost. Its acquisition is its expected
 * improvement on the best build, times its probability of keeping to the limits.
 *
 * A build that misses a limit lowers that probability for similar candidates, so the next try tends to fall
 * between it and the builds that passed.
 */
#include "sim/tune/parts.h"

/*
 * The probability of keeping to the limits is raised to these powers. A search favours the candidates whose
 * estimates are too optimistic (the winner's curse), so they miss more often than their posteriors say.
 * Without real builds, nothing catches a miss, so the power is higher.
 */
enum { FEASIBILITY_POWER = 2, UNBUILT_FEASIBILITY_POWER = 3 };
/* Stands for the best so far while nothing keeps to the limits: anything within them is a gain. */
#define NO_INCUMBENT 1.0

static const struct prior *tuner_prior(const struct tuner *tuner, int by)
{
    const struct prior *for_cost = tuner_goes_by_instructions(tuner) ? &instructions_prior : &time_prior;
    return by == BY_SIZE ? &size_prior : for_cost;
}

static struct simulated_build simulated(const struct tuner *tuner, uint32_t index, int by)
{
    return (struct simulated_build){tuner_estimate(tuner, index, by),
                                    tuner_candidate(tuner, index)->fingerprint};
}

static void update_posteriors(struct tuner *tuner, int by)
{
    g_autoptr(Uint32Array) known = array_push(array_new(Uint32Array), TUNE_DEFAULT);
    tuner_list_builds(tuner, CANDIDATE_MEASURED, known);
    size_t measured = known->len;
    tuner_list_builds(tuner, CANDIDATE_PENDING, known);
    g_autofree struct simulated_build *builds = g_new(struct simulated_build, known->len);
    g_autofree struct observation *observed = g_new(struct observation, known->len);
    g_autofree struct measurement *measurements = g_new(struct measurement, known->len);
    for (guint i = 0; i < known->len; i++) {
        uint32_t index = known->at[i];
        builds[i] = simulated(tuner, index, by);
        observed[i] = (struct observation){tuner_outcome(tuner, index, by), 0};
        measurements[i] = tuner_candidate(tuner, index)->measured;
    }
    if (by == BY_COST && measured > 1)
        judge_observe(tuner->judge, measurements, measured, observed);
    struct correction *correction = correction_new(tuner_prior(tuner, by), builds, observed, known->len);
    for (uint32_t i = tuner->believed; i < tuner->candidates->len; i++) {
        struct candidate_build *candidate = tuner_candidate(tuner, i);
        candidate->beliefs[by] = correction_apply(correction, simulated(tuner, i, by));
        if (candidate->state == CANDIDATE_SIMULATED && i != TUNE_DEFAULT)
            candidate->forecast[by] = candidate->beliefs[by].mean;
    }
    correction_free(correction);
}

void tuner_update_beliefs(struct tuner *tuner)
{
    if (tuner->believed == tuner->candidates->len)
        return;
    update_posteriors(tuner, BY_SIZE);
    update_posteriors(tuner, BY_COST);
    int by = (int)tuner->options.goal;
    uint32_t best = tuner_incumbent(tuner);
    double incumbent = best == NONE ? NO_INCUMBENT : tuner_outcome(tuner, best, by);
    for (uint32_t i = tuner->believed; i < tuner->candidates->len; i++) {
        struct candidate_build *candidate = tuner_candidate(tuner, i);
        double chance = belief_chance_under(candidate->beliefs[BY_SIZE], tuner->limits[BY_SIZE]) *
                        belief_chance_under(candidate->beliefs[BY_COST], tuner->limits[BY_COST]);
        candidate->acquisition =
            tuner->options.will_build
                ? belief_expected_improvement(candidate->beliefs[by], incumbent) *
                      pow(chance, FEASIBILITY_POWER)
                : (incumbent - candidate->beliefs[by].mean) * pow(chance, UNBUILT_FEASIBILITY_POWER);
    }
    tuner->believed = tuner->candidates->len;
}

/* Settings that simulate alike would most likely give the same binary. */
static bool repeats_a_build(const struct tuner *tuner, const struct candidate_build *candidate)
{
    for (guint place = 0; place < tuner->builds->len; place++) {
        const struct totals *built = &tuner_candidate(tuner, tuner_build(tuner, place))->totals;
        if (built->text_bytes == candidate->totals.text_bytes &&
            built->speedup == candidate->totals.speedup && built->inlined == candidate->totals.inlined)
            return true;
    }
    return false;
}

/* The probability that a candidate builds at all. It falls with nearness to any build that failed. */
static double chance_to_build(const struct tuner *tuner, const struct candidate_build *candidate)
{
    double chance = 1;
    for (guint place = 0; place < tuner->builds->len; place++) {
        const struct candidate_build *built = tuner_candidate(tuner, tuner_build(tuner, place));
        if (built->state == CANDIDATE_FAILED && built->point.base != NONE)
            chance *= 1 - exp(-space_distance(&tuner->space, &candidate->point, &built->point));
    }
    return chance;
}

uint32_t tuner_propose(struct tuner *tuner)
{
    tuner_update_beliefs(tuner);
    uint32_t best = NONE;
    double most = -1;
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->point.base == NONE)
            continue;
        double worth = candidate->acquisition * chance_to_build(tuner, candidate);
        if (worth > most && !repeats_a_build(tuner, candidate)) {
            best = i;
            most = worth;
        }
    }
    return best;
}
