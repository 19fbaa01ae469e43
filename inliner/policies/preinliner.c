/* Marks contexts as llvm-profgen's pre-inliner does, and inlines each marked call that is legal. */
#include "inliner/loader/preinliner.h"
#include "inliner/plan/choices.h"
#include "inliner/policy.h"

enum { HOT_BYTES, COLD_BYTES, MIN_BYTES, MAX_BYTES, MULTIPLIER, REPLAY, CONTEXT_COST, PARAM_COUNT };

#define SIZE(key, value, ...) {key, PARAM_INTEGER, value, 0, UINT32_MAX, .help = __VA_ARGS__}

static const struct param params[PARAM_COUNT] = {
    [HOT_BYTES] =
        SIZE("hot-bytes", 1500, "a context may have this many bytes for each hundredth of full heat",
             TUNED(ALWAYS, 20, 8000, .weight = 0.8)),
    [COLD_BYTES] = SIZE("cold-bytes", 0, "a cold context must have fewer bytes"),
    [MIN_BYTES] = SIZE("min-bytes", 100, "any function may grow to this many bytes"),
    [MAX_BYTES] = SIZE("max-bytes", 50000, "no function may grow past this many bytes"),
    [MULTIPLIER] = SIZE("inlined-multiplier", 100, "times the threshold, if the profiled binary inlined it"),
    [REPLAY] = {"replay-inlined", PARAM_FLAG, 0, 0, 1, .help = "mark only what the profiled binary inlined"},
    [CONTEXT_COST] = {"context-cost", PARAM_FLAG, 1, 0, 1,
                      .help = "sizes are bytes; with 0, they are numbers of records in the profile"},
};

struct preinliner_options preinliner_options_of(const double *param, const struct context_sizes *sizes)
{
    return (struct preinliner_options){.hot_threshold = param[HOT_BYTES],
                                       .cold_threshold = param[COLD_BYTES],
                                       .inlined_multiplier = param[MULTIPLIER],
                                       .limit_min = (uint32_t)param[MIN_BYTES],
                                       .limit_max = (uint32_t)param[MAX_BYTES],
                                       .replay = param[REPLAY] != 0,
                                       .records = param[CONTEXT_COST] == 0,
                                       .sizes = sizes};
}

/*
 * Applies one mark to the plan. Returns the context's new owner, whose instance is NONE if it was not
 * inlined.
 */
static struct owner follow(struct plan *plan, struct owner caller, const struct mark *mark)
{
    const struct owner nowhere = {NONE, NONE};
    if (caller.instance == NONE)
        return nowhere;
    const struct instance *instance = &plan->instances[caller.instance];
    const struct anchor *anchor = graph_anchor(plan->graph, instance->function, caller.scope,
                                               &(struct flow){mark->location, .name = mark->name});
    if (!anchor || anchor->kind == ANCHOR_SCOPE)
        return anchor ? (struct owner){caller.instance, anchor->index} : nowhere;
    uint32_t site = instance->first_site + anchor->index, callee = plan->sites[site].callee;
    if (callee == NONE)
        callee = plan_symbol(plan, instance->root, mark->name);
    else if (plan->graph->functions[callee].callee_name != mark->name)
        return nowhere;
    struct choice choice;
    if (!choice_for(plan, site, callee, &choice))
        return nowhere;
    struct price price = choice_price(plan, &choice, BODY_ORIGINAL);
    struct decision decision = choice_decision(plan, &choice, price, mark->reason);
    decision.count = mark->count;
    decision.cost = mark->size;
    decision.threshold = mark->threshold;
    decision.size = mark->total;
    decision.limit = mark->limit;
    return (struct owner){plan_take(plan, decision, BODY_ORIGINAL), NONE};
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    const struct graph *graph = plan->graph;
    struct preinliner_options options = preinliner_options_of(job->param, job->sizes);
    g_autoptr(MarkArray) list = preinliner_run(graph, &plan->rules, &options);
    const struct mark *marks = list->at;
    g_autofree struct owner *owners = g_new0(struct owner, list->len + 1);
    g_autofree uint32_t *starts = g_new0(uint32_t, graph->profile->name_count + 1);
    for (uint32_t i = 0; i < list->len; i++)
        if (marks[i].parent == NONE)
            starts[marks[i].name] = i + 1;
    for (uint32_t m = 0; m < (plan->order ? 1 : graph->program->module_count); m++) {
        const Uint32Array *order = plan->order ? plan->order : graph->orders[m];
        for (guint i = 0; i < order->len; i++) {
            uint32_t function = order->at[i];
            uint32_t next = starts[graph->functions[function].own_name];
            if (!next || !plan_can_change(plan, function))
                continue;
            owners[next - 1] = (struct owner){function, NONE};
            for (; next < list->len && marks[next].parent != NONE; next++)
                owners[next] = follow(plan, owners[marks[next].parent], &marks[next]);
        }
    }
    return true;
}

const struct policy policy_preinliner = {
    .name = "preinliner",
    .summary = "llvm-profgen's pre-inliner: top-down over the whole profile, by bytes in the profiled binary",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
    .ignores_cgscc = true,
};
