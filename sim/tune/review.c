#include "sim/tune/review.h"

#include "callgraph/support/pair_map.h"
#include "sim/by_call/trees.h"
#include "sim/tune/symbols.h"

/* The code that one function of the binary has from one function of the source. */
struct part {
    uint32_t holder, source;
    double change; /* in estimated bytes */
};
DEFINE_ARRAY(PartArray, struct part);

struct reviewer {
    struct review *review;
    GHashTable *rows;             /* in the review's calls */
    double *bodies[REVIEW_SIDES]; /* for each function: the bytes of its own body, without what is inlined */
    struct function_change *functions;
    GHashTable *part_rows; /* in `parts` */
    PartArray *parts;
};

static void add_to_part(const struct reviewer *reviewer, uint32_t holder, uint32_t source, double bytes)
{
    uint32_t row = pair_map_get(reviewer->part_rows, holder, source);
    if (row == NONE) {
        row = array_push(reviewer->parts, (struct part){holder, source, 0})->len - 1;
        pair_map_set(reviewer->part_rows, holder, source, row);
    }
    reviewer->parts->at[row].change += bytes;
}

static struct call_change *row_for(const struct reviewer *reviewer, const struct plan *plan,
                                   const struct site *site)
{
    uint32_t caller = plan->instances[site->instance].function;
    uint64_t place = (uint64_t)caller << 32 | site->call;
    uint32_t row = pair_map_get(reviewer->rows, place, site->callee);
    if (row == NONE) {
        row = reviewer->review->calls->len;
        array_push(reviewer->review->calls, (struct call_change){.caller = caller, site->call, site->callee});
        pair_map_set(reviewer->rows, place, site->callee, row);
    }
    return &reviewer->review->calls->at[row];
}

static void add_instance(const struct reviewer *reviewer, const struct trees *trees, uint32_t index, int side)
{
    const struct plan *plan = trees->plan;
    const struct instance *instance = &plan->instances[index];
    double sign = side == REVIEW_AFTER ? 1 : -1;
    const struct pipeline *pipeline = trees->runner->pipeline;
    uint32_t holder = pipeline_symbol(pipeline, instance->root);
    if (holder != NONE)
        add_to_part(reviewer, holder, plan->graph->functions[instance->function].body,
                    sign * MAX(trees->own[index], 0));
    if (instance->site == NONE)
        reviewer->bodies[side][instance->function] = trees->own[index];
    for (uint32_t call = 0; call < plan_facts(plan, instance->function)->call_count; call++) {
        for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted) {
            const struct site *site = &plan->sites[s];
            if (site->state == SITE_FOLDED || !site->variant || site->trivial)
                continue;
            struct call_change *row = row_for(reviewer, plan, site);
            row->inlined[side] += site->state == SITE_INLINED;
            row->bytes += site->state == SITE_INLINED ? sign * trees->own[site->inlined] : 0;
            row->calls -= site->state == SITE_INLINED ? sign * site->weight : 0;
        }
    }
}

static bool add_side(const struct reviewer *reviewer, const struct tuner *tuner, uint32_t index,
                     json_t *symbols, int side, struct error *err)
{
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    if (!candidate_run(tuner_candidate(tuner, index), runner, err))
        return false;
    g_auto(Trees) trees = trees_of(runner);
    for (guint i = 0; i < trees.instances->len; i++)
        add_instance(reviewer, &trees, trees.instances->at[i], side);
    g_autofree double *real = reviewer->review->measured ? symbols_by_function(runner, symbols) : NULL;
    reviewer->review->measured = real;
    for (uint32_t f = 0; f < tuner->testbed->program->function_count; f++) {
        reviewer->functions[f].function = f;
        reviewer->functions[f].bytes[side] = real ? real[f] : round(runner_function_bytes(runner, f));
    }
    return true;
}

/*
 * Estimates how much of each function's change is code that only moved. A source function's bytes count as
 * moved as far as one function of the binary lost them and another gained them. The moved share of each
 * function's estimated change is then applied to its reported change, which may be a measured one.
 */
static void settle_moves(const struct reviewer *reviewer, uint32_t count)
{
    enum { LOST, GAINED };
    struct flow {
        double of_source[2], of_holder[2], moved[2];
    };
    g_autofree struct flow *flows = g_new0(struct flow, count + 1);
    const struct part *parts = reviewer->parts->at;
    for (guint i = 0; i < reviewer->parts->len; i++) {
        flows[parts[i].source].of_source[parts[i].change > 0] += fabs(parts[i].change);
        flows[parts[i].holder].of_holder[parts[i].change > 0] += fabs(parts[i].change);
    }
    for (guint i = 0; i < reviewer->parts->len; i++) {
        const double *source = flows[parts[i].source].of_source;
        int way = parts[i].change > 0 ? GAINED : LOST;
        if (source[way] > 0)
            flows[parts[i].holder].moved[way] +=
                fabs(parts[i].change) * MIN(source[LOST], source[GAINED]) / source[way];
    }
    for (uint32_t f = 0; f < count; f++) {
        struct function_change *function = &reviewer->functions[f];
        double change = function->bytes[REVIEW_AFTER] - function->bytes[REVIEW_BEFORE];
        int way = change > 0 ? GAINED : LOST;
        if (flows[f].of_holder[way] > 0)
            function->moved = round(fabs(change) * flows[f].moved[way] / flows[f].of_holder[way]);
    }
}

static bool changed(const struct call_change *row)
{
    return row->inlined[REVIEW_BEFORE] != row->inlined[REVIEW_AFTER];
}

static void settle_calls(const struct reviewer *reviewer, uint32_t function_count)
{
    CallChangeArray *calls = reviewer->review->calls;
    struct call_change *rows = calls->at;
    g_autofree uint32_t *sharers = g_new0(uint32_t, function_count + 1);
    guint kept = 0;
    for (guint i = 0; i < calls->len; i++) {
        if (!changed(&rows[i]))
            continue;
        sharers[rows[i].callee]++;
        rows[kept++] = rows[i];
    }
    array_resize(calls, kept);
    for (guint i = 0; i < kept; i++) {
        uint32_t callee = rows[i].callee;
        double before = reviewer->bodies[REVIEW_BEFORE][callee],
               after = reviewer->bodies[REVIEW_AFTER][callee];
        rows[i].bytes += before == 0 || after == 0 ? (after - before) / sharers[callee] : 0;
    }
}

static int shrank_most_first(const void *left, const void *right)
{
    const double *a = ((const struct function_change *)left)->bytes,
                 *b = ((const struct function_change *)right)->bytes;
    return COMPARE(a[REVIEW_AFTER] - a[REVIEW_BEFORE], b[REVIEW_AFTER] - b[REVIEW_BEFORE]);
}

static int by_bytes(const void *a, const void *b)
{
    return COMPARE(((const struct call_change *)a)->bytes, ((const struct call_change *)b)->bytes);
}

static int by_calls(const void *a, const void *b)
{
    return COMPARE(((const struct call_change *)a)->calls, ((const struct call_change *)b)->calls);
}

bool review_make(struct review *review, const struct tuner *tuner, uint32_t winner,
                 json_t *const symbols[REVIEW_SIDES], struct error *err)
{
    uint32_t count = tuner->testbed->program->function_count;
    *review = (struct review){symbols[REVIEW_BEFORE] && symbols[REVIEW_AFTER], array_new(FunctionChangeArray),
                              array_new(CallChangeArray)};
    g_autoptr(PartArray) parts = array_new(PartArray);
    g_autoptr(GHashTable) part_rows = pair_map_new();
    g_autoptr(GHashTable) rows = pair_map_new();
    g_autofree double *before = g_new0(double, count + 1), *after = g_new0(double, count + 1);
    g_autofree struct function_change *functions = g_new0(struct function_change, count + 1);
    const struct reviewer reviewer = {review, rows, {before, after}, functions, part_rows, parts};
    if (!add_side(&reviewer, tuner, TUNE_DEFAULT, symbols[REVIEW_BEFORE], REVIEW_BEFORE, err) ||
        !add_side(&reviewer, tuner, winner, symbols[REVIEW_AFTER], REVIEW_AFTER, err))
        return false;
    settle_moves(&reviewer, count);
    for (uint32_t f = 0; f < count; f++)
        if (functions[f].bytes[REVIEW_BEFORE] != functions[f].bytes[REVIEW_AFTER])
            array_push(review->functions, functions[f]);
    settle_calls(&reviewer, count);
    array_sort(review->functions, shrank_most_first);
    array_sort(review->calls, tuner->options.goal == GOAL_SIZE ? by_bytes : by_calls);
    return true;
}

void review_clear(struct review *review)
{
    g_clear_pointer(&review->functions, array_unref);
    g_clear_pointer(&review->calls, array_unref);
}
