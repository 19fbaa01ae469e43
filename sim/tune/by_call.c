/* Where the search by call starts, and what it aims at. */
#include "sim/tune/climb.h"
#include "sim/tune/parts.h"

/*
 * The search stops this many deviations of the start's belief under the limit, and leaves a candidate at each
 * stop. Their acquisitions then settle how much of a margin is wise.
 */
static const double margins[] = {1, 0.2};

enum { LEAST_RUNS = 12 }; /* that are worth a start */

/* A start that is believed to miss the limit gets a target below its own figure, and so is mended. */
static struct delta target_from(const struct tuner *tuner, const struct candidate *start, struct delta figures,
                                double margin)
{
    int held = tuner->options.goal == GOAL_SIZE ? BY_COST : BY_SIZE;
    double factor = exp(tuner->limits[held] - start->beliefs[held].mean - (margin * start->beliefs[held].deviation));
    return held == BY_COST ? (struct delta){INFINITY, figures.cost * factor}
                           : (struct delta){figures.bytes * factor, INFINITY};
}

static void climb_from(struct tuner *tuner, uint32_t start, size_t runs)
{
    tuner_candidate(tuner, start)->climbed = true;
    const struct candidate from = *tuner_candidate(tuner, start);
    const struct spot spot = from.spot.base == NONE ? space_origin(&tuner->space, 0) : from.spot;
    g_autofree char *spec = setting_spec(&from.setting);
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    runner->keep = true;
    struct climb climb = {.runner = runner,
                          .cost = tuner->options.cost,
                          .with_levels = space_moves_levels(&tuner->space, spot.base),
                          .runs_left = runs,
                          .on_run = tuner->options.on_point,
                          .data = tuner->options.data};
    bool started = climb_start(&climb, &from.setting);
    for (size_t stop = 0; started && stop < G_N_ELEMENTS(margins); stop++) {
        uint32_t before = climb.moves;
        /* The first stop is the farthest. */
        climb_to(&climb, target_from(tuner, &from, climb.first, margins[stop]), stop ? climb.runs_left : climb.runs_left * 2 / 3);
        if (climb.moves == before || !climb_restore(&climb))
            continue;
        g_ptr_array_add(tuner->orders, g_array_ref(climb.orders));
        struct candidate reached = {.spot = spot,
                                    .setting = climb.setting,
                                    .origin = from.origin ? from.origin : g_intern_string(spec),
                                    .moves = from.moves + climb.moves};
        candidate_take_run(&reached, tuner, runner);
        g_array_append_val(tuner->candidates, reached);
    }
    climb_clear(&climb);
}

/* Of those that no search by call has started from: among those that one has made, or among the others. */
static uint32_t best_start(const struct tuner *tuner, bool made_by_call)
{
    uint32_t best = NONE;
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        const struct candidate *candidate = tuner_candidate(tuner, i);
        bool ruled_out = candidate->climbed || candidate->barred || candidate->rival || candidate->state == CANDIDATE_FAILED;
        if (i != TUNE_DEFAULT && !ruled_out && made_by_call == (candidate->moves > 0) &&
            (best == NONE || candidate->acquisition > tuner_candidate(tuner, best)->acquisition))
            best = i;
    }
    return best;
}

void tuner_refine(struct tuner *tuner, size_t runs)
{
    size_t each = runs / 2;
    for (int made_by_call = 0; made_by_call <= 1 && each >= LEAST_RUNS / 2; made_by_call++) {
        tuner_appraise(tuner);
        uint32_t start = best_start(tuner, made_by_call);
        if (start != NONE)
            climb_from(tuner, start, each);
    }
}
