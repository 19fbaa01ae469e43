/* GCC's ipa-inline with profile feedback, at -O2. One IR instruction stands for one of GCC's units. */
#include "inliner/policies/queue.h"
#include "inliner/policy.h"

enum {
    INSNS_AUTO,
    INSNS_SINGLE,
    HINT,
    LARGE_FUNCTION,
    FUNCTION_GROWTH,
    LARGE_UNIT,
    UNIT_GROWTH,
    PARAM_COUNT
};

#define SIZE(key, value, ...) {key, PARAM_INTEGER, value, 0, INT32_MAX, .help = __VA_ARGS__}

static const struct param params[PARAM_COUNT] = {
    [INSNS_AUTO] = SIZE("max-inline-insns-auto", 15, "a call must add fewer instructions (30 at -O3)",
                        TUNED(ALWAYS, 0, 120, .offset = 5, .weight = 0.4)),
    [INSNS_SINGLE] = SIZE("max-inline-insns-single", 70, "the same if declared inline (200 at -O3)",
                          TUNED(ALWAYS, 0, 600, .offset = 20, .weight = 0.4)),
    [HINT] = SIZE("inline-heuristics-hint-percent", 200, "both limits for a known-hot call (600 at -O3)"),
    [LARGE_FUNCTION] = SIZE("large-function-insns", 2700, "any function may grow to this size"),
    [FUNCTION_GROWTH] = SIZE("large-function-growth", 100, "a larger one may grow by this many percent"),
    [LARGE_UNIT] = SIZE("large-unit-insns", 10000, "a smaller program counts as this large"),
    [UNIT_GROWTH] = SIZE("inline-unit-growth", 40, "the program may grow by this many percent",
                         TUNED(ALWAYS, 0, 200, .offset = 10, .weight = 0.5)),
};

/* The time that a call takes beside its arguments, in instructions. */
#define CALL_TIME 10.0

struct ipa {
    struct plan *plan;
    const double *param;
    double *everywhere; /* for each function: the program's growth if it were inlined at every call */
    double room;        /* how many instructions the program may grow by */
};

static bool declared_inline(const struct function *function)
{
    return function->flags & FUNCTION_INLINE_HINT || function->linkage == LINKAGE_LINKONCE ||
           function->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

/* Calls removed, times what each saves. */
static double time_saved(const struct ipa *ipa, const struct choice *choice)
{
    const struct plan *plan = ipa->plan;
    const struct function *callee = plan_facts(plan, choice->callee);
    double folded = MAX((double)callee->variants[0].growth - choice->variant->growth, 0);
    double each = (folded * plan->graph->functions[choice->callee].ran) + CALL_TIME +
                  plan_call(plan, choice->site)->arguments;
    double entries = plan->functions[plan_root(plan, choice->site)].entries;
    return choice->count > 0 ? each * choice->count : 0x1p-8 * MAX(entries, 0x1p-11);
}

static struct rank rank(void *data, const struct choice *choice, struct price price)
{
    const struct ipa *ipa = data;
    double growth = (double)price.growth, everywhere = ipa->everywhere[choice->callee];
    if (growth <= 0)
        return (struct rank){0, growth};
    /*
     * The callee's growth over the whole program is squared below 256, and linear from there on. A callee
     * that shrinks the program when it is inlined everywhere gets a small weight, so it goes early.
     */
    double weight = everywhere < 256 ? everywhere * everywhere : everywhere + 65280;
    double size = (double)ipa->plan->functions[plan_root(ipa->plan, choice->site)].size + growth;
    double merit = time_saved(ipa, choice) / (growth * (everywhere > 0 ? weight : 0.25) * MAX(size, 1));
    if (price.verdict == VERDICT_ALWAYS)
        merit *= 16;
    else if (declared_inline(plan_facts(ipa->plan, choice->callee)))
        merit *= 8;
    return (struct rank){1, -merit};
}

static int64_t function_limit(const struct ipa *ipa, const struct choice *choice)
{
    const struct plan *plan = ipa->plan;
    uint32_t largest = plan_facts(plan, choice->callee)->size;
    for (uint32_t site = choice->site; site != NONE; site = plan->instances[plan->sites[site].instance].site)
        largest = MAX(largest, plan_facts(plan, plan->instances[plan->sites[site].instance].function)->size);
    return (int64_t)MAX(largest * (1 + (ipa->param[FUNCTION_GROWTH] / 100)), ipa->param[LARGE_FUNCTION]);
}

static enum reason judge_call(const struct ipa *ipa, const struct choice *choice, struct decision *decision)
{
    const struct plan *plan = ipa->plan;
    bool declared = declared_inline(plan_facts(plan, choice->callee));
    bool hot = choice->count >= (double)MAX(plan->rules.hot_count, 1);
    bool known_hot = hot && 2 * choice->count > plan->functions[plan_root(plan, choice->site)].entries;
    double limit =
        ipa->param[declared ? INSNS_SINGLE : INSNS_AUTO] * (known_hot ? ipa->param[HINT] / 100 : 1);
    decision->threshold = (int64_t)limit;
    if (decision->cost <= 0)
        return REASON_CHEAP;
    if (hot && decision->cost < decision->threshold)
        return REASON_HOT;
    if ((double)decision->cost < ipa->param[INSNS_SINGLE] && ipa->everywhere[choice->callee] <= 0)
        return REASON_FREES_BODY;
    return hot ? REASON_TOO_COSTLY : REASON_COLD;
}

static void judge(void *data, const struct choice *choice, struct price price, struct decision *decision)
{
    const struct ipa *ipa = data;
    decision->cost = price.growth;
    decision->limit = function_limit(ipa, choice);
    decision->reason = price.verdict == VERDICT_ALWAYS ? REASON_ALWAYS : judge_call(ipa, choice, decision);
    if (decision->reason == REASON_ALWAYS || !reason_inlines(decision->reason) || price.growth <= 0)
        return;
    if (decision->size + price.growth > decision->limit)
        decision->reason = REASON_SIZE_LIMIT;
    else if ((double)(ipa->plan->size - ipa->plan->initial_size + price.growth) > ipa->room)
        decision->reason = REASON_BUDGET;
}

static double *growth_everywhere(struct plan *plan)
{
    const struct graph *graph = plan->graph;
    double *growth = g_new0(double, graph->program->function_count + 1);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t body = graph->functions[f].definition;
        growth[f] = body == NONE || graph->functions[body].pinned ? 0 : -(double)plan->functions[f].size;
    }
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (plan->sites[site].variant && plan->functions[plan_root(plan, site)].live)
            growth[plan->sites[site].callee] += plan->sites[site].variant->growth;
    return growth;
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    const double *param = job->param;
    g_autofree bool *sampled = plan_sampled_functions(plan);
    g_autofree double *everywhere = growth_everywhere(plan);
    double warm = 0;
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        warm += sampled[f] && plan->functions[f].live ? (double)plan->functions[f].size : 0;
    double room = (MAX(warm, param[LARGE_UNIT]) * (1 + (param[UNIT_GROWTH] / 100))) - warm;
    queue_run(plan, &(struct queue_rules){rank, judge, .promotes = true},
              &(struct ipa){plan, param, everywhere, room});
    return true;
}

const struct policy policy_gcc = {
    .name = "gcc",
    .summary = "GCC's inliner with profile feedback: one queue by badness, under three size limits",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
    .ignores_cgscc = true,
};
