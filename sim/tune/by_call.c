/* Tuning by call: where the local search starts, what it aims at, and what it takes from other builds. */
#include "sim/tune/climb.h"
#include "sim/tune/edits.h"
#include "sim/tune/parts.h"

/*
 * The search stops at each of these margins under the limit, as logarithms, and leaves a candidate there. How
 * much of a margin is wise depends on the builds so far, and the candidates' promise settles that.
 */
enum { MARGINS = 3 };
static const double margins[JUDGED][MARGINS] = {
    [BY_SIZE] = {0.05, 0.02, 0.005}, [BY_COST] = {0.012, 0.005, 0.001}};
/* Errors grow with the change, so under a wide limit the margins are these shares of it. */
static const double margin_shares[MARGINS] = {0.7, 0.3, 0.05};

enum {
    MOST_GRAFTS = 6, /* functions that are tried as another build had them */
    LEAST_RUNS = 12, /* that are worth a start */
};

void tuner_learn_functions(struct tuner *tuner, uint32_t candidate, const struct measured_function *functions,
                           size_t count)
{
    struct error ignored; /* It has run before. */
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    runner->record = true;
    if (!tuner->options.by_function ||
        !runner_run(runner, &tuner_candidate(tuner, candidate)->setting, &ignored))
        return;
    tuner_candidate(tuner, candidate)->lesson = lessons_add(tuner->lessons, runner, functions, count);
    if (tuner_candidate(tuner, candidate)->lesson == NONE)
        return;
    tuner->believed = 0;
    uint32_t function_count = tuner->testbed->program->function_count;
    struct taught_build build = {ARRAY_OF(struct order), g_new0(struct span, function_count + 1)};
    g_auto(Trees) trees = trees_of(runner);
    for (uint32_t f = 0; f < function_count; f++) {
        build.spans[f].first = build.orders->len;
        if (runner->pipeline->functions[f].linked && runner->pipeline->functions[f].samples > 0)
            edit_for_tree(&trees, f, build.orders);
        build.spans[f].count = build.orders->len - build.spans[f].first;
    }
    g_array_append_val(tuner->taught, build);
}

/* A function that some build compiled better than the search expects of its present form. */
struct graft {
    uint32_t build, function;
    double regret;
};

static int most_regretted_first(const void *a, const void *b)
{
    return COMPARE(((const struct graft *)b)->regret, ((const struct graft *)a)->regret);
}

static void combine_builds(const struct tuner *tuner, struct climb *climb)
{
    if (tuner->taught->len < 2 || climb->price <= 0 || !climb_restore(climb))
        return;
    const struct taught_build *builds = ELEMENTS(tuner->taught, struct taught_build);
    g_autoptr(GArray) ledger = ledger_of(climb->runner);
    g_autoptr(GArray) grafts = ARRAY_OF(struct graft);
    for (guint i = 0; i < ledger->len; i++) {
        const struct ledger_entry *entry = &ELEMENTS(ledger, struct ledger_entry)[i];
        struct graft best = {NONE, entry->function, 0};
        for (uint32_t build = 0; build < tuner->taught->len; build++) {
            struct estimate regret = lessons_regret(tuner->lessons, build, entry);
            double worth = (tuner_doubts[BY_SIZE].lesson_trust * regret.bytes) +
                           (tuner_doubts[BY_COST].lesson_trust * climb->price * regret.instructions);
            if (worth > best.regret && builds[build].spans[entry->function].count)
                best = (struct graft){build, entry->function, worth};
        }
        if (best.build != NONE)
            g_array_append_val(grafts, best);
    }
    g_array_sort(grafts, most_regretted_first);
    for (guint i = 0; i < MIN(grafts->len, MOST_GRAFTS) && climb->runs_left; i++) {
        const struct graft *graft = &ELEMENTS(grafts, struct graft)[i];
        struct span span = builds[graft->build].spans[graft->function];
        climb->moves += climb_try(climb, &ELEMENTS(builds[graft->build].orders, struct order)[span.first],
                                  span.count, graft->regret);
    }
}

/* The figure at which a candidate near this one is expected to be `margin` under the limit. */
static struct estimate target_from(const struct tuner *tuner, uint32_t start, struct estimate figures,
                                   int stop)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, start);
    int held = tuner->options.goal == GOAL_SIZE ? BY_COST : BY_SIZE;
    double known = candidate->state == TRIAL_MEASURED || start == TUNE_DEFAULT
                       ? tuner_outcome(tuner, start, held)
                       : candidate->beliefs[held].mean;
    double margin = MAX(margins[held][stop], margin_shares[stop] * tuner->limits[held]);
    double factor = exp(tuner->limits[held] - margin - known);
    return held == BY_COST ? (struct estimate){INFINITY, figures.instructions * factor}
                           : (struct estimate){figures.bytes * factor, INFINITY};
}

static void climb_from(struct tuner *tuner, uint32_t start, size_t runs, bool gentle)
{
    const struct candidate_build from = *tuner_candidate(tuner, start);
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    runner->keep = true;
    struct climb climb = {runner, gentle, .runs_left = runs, .on_run = tuner->options.on_point,
                          .data = tuner->options.data};
    bool started = climb_start(&climb, &from.setting);
    for (int stop = 0; started && stop < MARGINS; stop++) {
        uint32_t before = climb.moves;
        /* The first stop is the farthest. */
        climb_to(&climb, target_from(tuner, start, climb.first, stop),
                 climb.runs_left / (stop + 1 < MARGINS ? 2 : 1));
        if (!stop && !gentle)
            combine_builds(tuner, &climb);
        if (climb.moves == before || !climb_restore(&climb))
            continue;
        g_ptr_array_add(tuner->orders, g_array_ref(climb.orders));
        tuner_adopt(tuner,
                    (struct candidate_build){.spot = from.spot,
                                             .setting = climb.setting,
                                             .origin = from.origin == NONE ? start : from.origin,
                                             .moves = from.moves + climb.moves},
                    runner);
    }
    climb_clear(&climb);
}

static void add_start(GArray *starts, uint32_t candidate)
{
    for (guint i = 0; i < starts->len; i++)
        candidate = ELEMENTS(starts, uint32_t)[i] == candidate ? NONE : candidate;
    if (candidate != NONE)
        g_array_append_val(starts, candidate);
}

/* Of those that no search by call has made, or has started from. */
static uint32_t most_promising_setting(const struct tuner *tuner)
{
    uint32_t best = NONE;
    for (uint32_t i = TUNE_DEFAULT + 1; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->origin == NONE && !candidate->climbed && candidate->state == TRIAL_SIMULATED &&
            (best == NONE || candidate->promise > tuner_candidate(tuner, best)->promise))
            best = i;
    }
    return best;
}

void tuner_refine(struct tuner *tuner, size_t runs)
{
    tuner_appraise(tuner);
    g_autoptr(GArray) starts = ARRAY_OF(uint32_t);
    add_start(starts, most_promising_setting(tuner));
    /* A build that missed the limit shows how far to go back. */
    uint32_t last = tuner->builds->len ? ELEMENTS(tuner->builds, uint32_t)[tuner->builds->len - 1] : NONE;
    add_start(starts, last != NONE && tuner_candidate(tuner, last)->state == TRIAL_MEASURED ? last : NONE);
    add_start(starts, tuner_best_known(tuner));
    uint32_t best = tuner_best_known(tuner);
    bool gently = best != NONE && !tuner_candidate(tuner, best)->climbed_gently && runs / LEAST_RUNS > 1;
    g_array_set_size(starts, (guint)MIN(starts->len, (runs / LEAST_RUNS) - gently));
    size_t each = runs / MAX(starts->len + gently, 1);
    if (gently) {
        tuner_candidate(tuner, best)->climbed_gently = true;
        climb_from(tuner, best, each, true);
    }
    for (guint i = 0; i < starts->len; i++) {
        tuner_candidate(tuner, ELEMENTS(starts, uint32_t)[i])->climbed = true;
        climb_from(tuner, ELEMENTS(starts, uint32_t)[i], each, false);
    }
}
