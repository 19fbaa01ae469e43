/* Runs the search by call for the tuner: picks the candidates that it starts from, and sets its targets. */
#include "sim/by_call/climb.h"
#include "sim/tune/parts.h"

/*
 * One search aims at each of these targets in turn, and adds a candidate at each. Their acquisitions then
 * settle which is built. A target lies `margin` standard deviations under the limit, by the posterior of the
 * last candidate. The first margin comes twice, since the posterior of a start that is far from the limit is
 * a poor guide.
 *
 * The last tenths of a percent of cost can take more bytes than all the rest, and are within the estimate's
 * error. So when size is the goal, the search pays at most `most_rate` percent of size for one percent of
 * cost.
 */
static const struct {
    double margin, most_rate;
} targets[] = {{0, 10}, {0, 20}, {0.5, 40}, {1, 200}};

enum { LEAST_RUNS = 8, RUNS_TO_A_TARGET = 16 };

/*
 * To rank starts that are far from the limit, one percent of cost is taken to be worth this many percent of
 * size.
 */
#define USUAL_RATE 5.0

/*
 * Turns the limit into a target in the simulator's own figures. A candidate that is expected to miss the
 * limit gets a target below its figure, so the search brings it back within the limit.
 */
static struct delta target_from(const struct tuner *tuner, uint32_t index, struct delta figures,
                                double margin)
{
    int held = tuner->options.goal == GOAL_SIZE ? BY_COST : BY_SIZE;
    const struct belief belief = tuner_candidate(tuner, index)->beliefs[held];
    double factor = exp(tuner->limits[held] - belief.mean - (margin * belief.deviation));
    return held == BY_COST ? (struct delta){INFINITY, figures.cost * factor}
                           : (struct delta){figures.bytes * factor, INFINITY};
}

/* Searches by call from one candidate. Gives how many of the runs are left. */
static size_t climb_from(struct tuner *tuner, uint32_t start, size_t runs)
{
    tuner_candidate(tuner, start)->climbed = true;
    const struct candidate_build from = *tuner_candidate(tuner, start);
    const struct space_point point = from.point.base == NONE ? space_origin(&tuner->space, 0) : from.point;
    g_autofree char *spec = setting_spec(&from.setting);
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    runner->detail = DETAIL_TOTALS;
    struct climb climb = {.runner = runner,
                          .cost = tuner->options.cost,
                          .penalties = &tuner->penalties,
                          .with_levels = space_moves_levels(&tuner->space, point.base),
                          .runs_left = runs,
                          .on_run = tuner->options.on_point,
                          .data = tuner->options.data};
    bool started = climb_start(&climb, &from.setting);
    uint32_t last = start;
    struct delta figures = climb.first;
    for (size_t target = 0; started && target < G_N_ELEMENTS(targets); target++) {
        uint32_t before = climb.moves;
        climb.most_rate = tuner->options.goal == GOAL_SIZE ? targets[target].most_rate : 0;
        climb_to(&climb, target_from(tuner, last, figures, targets[target].margin), RUNS_TO_A_TARGET);
        if (climb.moves == before || !climb_restore(&climb))
            continue;
        g_ptr_array_add(tuner->directives, array_ref(climb.directives));
        struct candidate_build reached = {.point = point,
                                          .setting = climb.setting,
                                          .origin = from.origin ? from.origin : g_intern_string(spec),
                                          .moves = from.moves + climb.moves};
        candidate_take_run(&reached, tuner, runner);
        last = array_push(tuner->candidates, reached)->len - 1;
        figures = climb.figures;
        tuner_update_beliefs(tuner);
    }
    climb_clear(&climb);
    return climb.runs_left;
}

/*
 * The kinds of start take turns. Growing from the smallest code often ends better than pruning a build that
 * is fast enough.
 */
enum start_kind { FROM_MINSIZE, FROM_SEARCH_BY_CALL, FROM_SETTING, START_KINDS };

static enum start_kind kind_of(const struct candidate_build *candidate)
{
    if (candidate->moves)
        return FROM_SEARCH_BY_CALL;
    return candidate->setting.values[P_OPTIMIZE_FOR] == (double)OPTIMIZE_FOR_MINSIZE &&
                   !candidate->setting.directives
               ? FROM_MINSIZE
               : FROM_SETTING;
}

static double merit_of(const struct candidate_build *candidate)
{
    return kind_of(candidate) == FROM_MINSIZE
               ? -candidate->beliefs[BY_SIZE].mean - (USUAL_RATE * candidate->beliefs[BY_COST].mean)
               : candidate->acquisition;
}

static uint32_t best_start(const struct tuner *tuner, enum start_kind kind)
{
    uint32_t best = NONE;
    for (uint32_t i = TUNE_DEFAULT + 1; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        bool ruled_out = candidate->climbed || candidate->rival || candidate->state == CANDIDATE_FAILED;
        if (!ruled_out && kind_of(candidate) == kind &&
            (best == NONE || merit_of(candidate) > merit_of(tuner_candidate(tuner, best))))
            best = i;
    }
    return best;
}

void tuner_refine(struct tuner *tuner, size_t runs)
{
    for (unsigned idle = 0; runs >= LEAST_RUNS && idle < START_KINDS;) {
        tuner_update_beliefs(tuner);
        uint32_t start = best_start(tuner, (enum start_kind)(tuner->climbs++ % START_KINDS));
        idle = start == NONE ? idle + 1 : 0;
        runs = start == NONE ? runs : climb_from(tuner, start, runs);
    }
}
