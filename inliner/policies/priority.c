/* LLVM's call-site-prioritised inliner (inlineHotFunctionsWithPriority, LLVM 19). */
#include "callgraph/containers/heap.h"
#include "inliner/loader/loader.h"
#include "inliner/policy.h"

struct scratch {
    CandidateArray *queue;
    Uint32Array *exposed;
};

/* Larger counts go first, then callees with fewer records, then larger GUIDs. */
static bool lower(const void *left, const void *right, void *data)
{
    const struct candidate *a = left, *b = right;
    struct loader *loader = data;
    if (a->count != b->count)
        return a->count < b->count;
    uint32_t records_a = tracker_record_count(loader->tracker, a->node);
    uint32_t records_b = tracker_record_count(loader->tracker, b->node);
    if (records_a != records_b)
        return records_a > records_b;
    const struct name *names = loader->plan->graph->profile->names;
    return names[tracker_samples(loader->tracker, a->node).name].guid <
           names[tracker_samples(loader->tracker, b->node).name].guid;
}

/* LLVM multiplies in single precision, even by 1. */
static uint64_t scaled_count(struct loader *loader, uint32_t site, uint32_t node)
{
    float factor = (float)loader->plan->sites[site].distribution_factor / 100;
    return count_from_real((float)tracker_entry(loader->tracker, node) * factor);
}

static void queue_calls(struct loader *loader, struct scratch *scratch, uint32_t instance)
{
    struct plan *plan = loader->plan;
    array_resize(scratch->exposed, 0);
    /* In the order of the calls: LLVM lists them before it moves the callee's return block to the end. */
    plan_list_sites(plan, instance, scratch->exposed);
    for (guint i = 0; i < scratch->exposed->len; i++) {
        uint32_t site = scratch->exposed->at[i];
        struct candidate candidate = {site, loader_context(loader, site), 0};
        if (candidate.node == NONE)
            continue;
        candidate.count = scaled_count(loader, site, candidate.node);
        heap_push(scratch->queue, &candidate, lower, loader);
    }
}

static void promote_targets(struct loader *loader, struct scratch *scratch, uint32_t site)
{
    const struct rules *rules = &loader->plan->rules;
    uint64_t sum = loader_targets(loader, site),
             share = (uint64_t)rules_integer(rules, P_ICP_RELATIVE_HOTNESS);
    g_autoptr(Uint32Array) targets = array_copy(loader->targets);
    int64_t inlined = 0;
    for (guint i = 0; i < targets->len; i++) {
        uint32_t node = targets->at[i];
        struct candidate candidate = {site, node, scaled_count(loader, site, node)};
        bool minor =
            inlined >= rules_integer(rules, P_ICP_RELATIVE_SKIP) && candidate.count * 100 < sum * share;
        if (minor || !count_is_hot(&loader->plan->validity, rules, candidate.count)) {
            loader_refuse(loader, candidate, minor ? REASON_MINOR_TARGET : REASON_COLD);
            return;
        }
        uint32_t instance = loader_promote(loader, candidate, sum);
        if (instance != NONE) {
            queue_calls(loader, scratch, instance);
            inlined++;
        }
    }
}

static void try_candidate(struct loader *loader, struct scratch *scratch, struct candidate candidate)
{
    const struct plan *plan = loader->plan;
    uint32_t callee = plan->sites[candidate.site].callee;
    if (callee == NONE && plan_call(plan, candidate.site)->kind == CALL_INDIRECT) {
        promote_targets(loader, scratch, candidate.site);
        return;
    }
    uint32_t instance = loader_inline(loader, candidate, REASON_HOT);
    if (instance != NONE)
        queue_calls(loader, scratch, instance);
    else if (callee != NONE && callee != loader->function &&
             !(plan_facts(plan, callee)->flags & FUNCTION_NO_DEBUG_INFO))
        array_push(loader->refused, candidate);
}

static void inline_function(struct loader *loader, void *data)
{
    struct scratch *scratch = data;
    struct plan *plan = loader->plan;
    uint32_t first_size = (uint32_t)loader_size(loader);
    loader->limit = rules_size_limit(&plan->rules, first_size);
    queue_calls(loader, scratch, loader_root(loader));
    while (scratch->queue->len &&
           size_is_under_limit(&plan->validity, &plan->rules, first_size, loader_size(loader))) {
        struct candidate candidate;
        heap_pop(scratch->queue, &candidate, lower, loader);
        try_candidate(loader, scratch, candidate);
    }
    for (guint i = 0; i < scratch->queue->len; i++)
        loader_refuse(loader, scratch->queue->at[i], REASON_SIZE_LIMIT);
    array_resize(scratch->queue, 0);
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    g_autoptr(CandidateArray) queue = array_new(CandidateArray);
    g_autoptr(Uint32Array) exposed = array_new(Uint32Array);
    loader_run(plan, true, inline_function, &(struct scratch){queue, exposed});
    return true;
}

const struct policy policy_priority = {
    .name = "priority",
    .summary = "LLVM's CSSPGO inliner: in each function, hottest call first, up to a growth limit",
    .run = run,
    .is_loader = true,
    .ignores_cgscc = true,
};
