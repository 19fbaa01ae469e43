#include "sim/by_call/climb.h"

#include "inliner/plan/directives.h"
#include "sim/by_call/edits.h"
#include "sim/export/flags.h"

/* The range of the rate, in percent of the bytes for one percent of the cost. */
#define LEAST_RATE 0.02
#define MOST_RATE 2000.0
/* Each round aims at STEP_SHARE of the remaining gap to the target, until the relative gap is under NEAR. */
#define STEP_SHARE 0.4
#define NEAR 0.003

enum {
    RATE_HALVINGS = 9,
    FIRST_BATCH = 12,
    BLAMED_BATCH = 3, /* If a batch this small fails, none of its moves is tried again. */
};

static bool simulate(struct climb *climb, const struct setting *setting, struct delta *figures)
{
    struct error ignored; /* A run that fails is just a rejected step. */
    bool ok = runner_run(climb->runner, setting, &ignored);
    climb->runs_left -= MIN(climb->runs_left, 1);
    if (climb->on_run && !climb->on_run(climb->data))
        climb->runs_left = 0;
    const struct runner *runner = climb->runner;
    *figures = (struct delta){runner->totals.text_bytes,
                              model_cost(&runner->testbed->model, climb->cost, &runner->terms) +
                                  (ok ? penalties_cost(climb->penalties, runner) : 0)};
    return ok;
}

bool climb_restore(struct climb *climb)
{
    climb->current = climb->current || simulate(climb, &climb->setting, &climb->figures);
    return climb->current;
}

bool climb_start(struct climb *climb, const struct setting *from)
{
    bool goes_on = from->directives && from->policy == &policy_listed;
    climb->tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    climb->directives = goes_on ? array_ref((DirectiveArray *)from->directives) : array_new(DirectiveArray);
    climb->setting = setting_as_listed(from, climb->directives);
    if (!simulate(climb, from, &climb->first))
        return false;
    climb->figures = climb->first;
    climb->current = goes_on;
    if (!goes_on) {
        g_auto(Trees) trees = trees_of(climb->runner);
        edit_from_run(&trees, climb->directives);
    }
    return climb_restore(climb);
}

void climb_clear(struct climb *climb)
{
    g_hash_table_unref(climb->tried);
    array_unref(climb->directives);
}

bool climb_try(struct climb *climb, const struct directive *directives, size_t count)
{
    g_autoptr(DirectiveArray) next = array_append(array_copy(climb->directives), directives, (guint)count);
    directives_normalize(next);
    struct setting setting = setting_as_listed(&climb->setting, next);
    struct delta figures, before = climb->figures;
    climb->current = simulate(climb, &setting, &figures) &&
                     figures.bytes - before.bytes + (climb->rate * (figures.cost - before.cost)) < 0;
    if (!climb->current)
        return false;
    array_unref(climb->directives);
    climb->directives = g_steal_pointer(&next);
    climb->setting = setting;
    climb->figures = figures;
    return true;
}

/*
 * Finds by bisection the rate at which the moves just meet the target. A higher rate gives less cost and more
 * bytes.
 */
static void set_rate(struct climb *climb, const struct moves *moves, struct delta target, MoveArray *picked)
{
    double unit = climb->figures.bytes / MAX(climb->figures.cost, 1);
    double low = LEAST_RATE * unit, high = (climb->most_rate > 0 ? climb->most_rate : MOST_RATE) * unit;
    for (int i = 0; i < RATE_HALVINGS; i++) {
        double middle = sqrt(low * high);
        struct delta change = moves_pick(moves, middle, climb->tried, picked);
        bool too_low = isinf(target.bytes) ? climb->figures.cost + change.cost > target.cost
                                           : climb->figures.bytes + change.bytes <= target.bytes;
        if (too_low)
            low = middle;
        else
            high = middle;
    }
    climb->rate = isinf(target.bytes) ? high : low;
    moves_pick(moves, climb->rate, climb->tried, picked);
}

/*
 * The moves that are profitable now, with their directives. Unlike the trees, these stay valid after the next
 * run.
 */
struct offers {
    MoveArray *moves;
    DirectiveArray *directives;
    Uint32Array *ends; /* where each move's directives end */
};

/*
 * Returns this round's target, which is only part of the way. The moves of one round cannot share a function,
 * so reaching a distant target at once would take poor moves, where later rounds would find better ones.
 */
static double step_towards(double now, double target)
{
    double gap = target - now;
    return isinf(target) || fabs(gap) < NEAR * now ? target : now + (gap * STEP_SHARE);
}

static void list_offers(struct climb *climb, struct delta target, guint most, struct offers *offers)
{
    g_auto(Trees) trees = trees_of(climb->runner);
    g_auto(Moves) moves = moves_list(&trees, climb->cost, climb->penalties, climb->with_levels);
    const struct delta step = {step_towards(climb->figures.bytes, target.bytes),
                               step_towards(climb->figures.cost, target.cost)};
    set_rate(climb, &moves, step, offers->moves);
    if (!offers->moves->len)
        set_rate(climb, &moves, target, offers->moves);
    array_resize(offers->moves, MIN(offers->moves->len, most));
    array_resize(offers->directives, 0);
    array_resize(offers->ends, 0);
    for (guint i = 0; i < offers->moves->len; i++) {
        edit_for_move(&moves, &offers->moves->at[i], climb->directives, offers->directives);
        array_push(offers->ends, offers->directives->len);
    }
}

static bool try_offers(struct climb *climb, const struct offers *offers, struct span batch)
{
    const uint32_t *ends = offers->ends->at;
    uint32_t first = batch.first ? ends[batch.first - 1] : 0;
    bool kept = climb_try(climb, &offers->directives->at[first], ends[span_end(batch) - 1] - first);
    for (uint32_t i = batch.first; i < span_end(batch) && (kept || batch.count <= BLAMED_BATCH); i++)
        g_hash_table_add(climb->tried, g_memdup2(&offers->moves->at[i].key, sizeof(uint64_t)));
    climb->moves += kept ? batch.count : 0;
    return kept;
}

void climb_to(struct climb *climb, struct delta target, size_t runs)
{
    g_autoptr(MoveArray) moves = array_new(MoveArray);
    g_autoptr(DirectiveArray) directives = array_new(DirectiveArray);
    g_autoptr(Uint32Array) ends = array_new(Uint32Array);
    struct offers offers = {moves, directives, ends};
    size_t reserve = climb->runs_left - MIN(climb->runs_left, runs);
    g_hash_table_remove_all(climb->tried);
    /* A batch doubles when it pays, and halves when it does not. */
    for (uint32_t size = FIRST_BATCH; climb->runs_left > reserve && climb_restore(climb); size *= 2) {
        list_offers(climb, target, 2 * size, &offers);
        if (!moves->len)
            return;
        for (uint32_t first = 0; first < moves->len && climb->runs_left > reserve;) {
            size = MIN(size, moves->len - first);
            if (try_offers(climb, &offers, (struct span){first, size}))
                break;
            first += size <= BLAMED_BATCH ? size : 0;
            size = MAX(size / 2, BLAMED_BATCH);
        }
    }
}
