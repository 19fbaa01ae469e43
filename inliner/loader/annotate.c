/*
 * What the sample loader leaves in the IR besides its inlinings (generateMDProfMetadata and
 * findExternalInlineCandidate, LLVM 19). Later passes know these counts and no others. They come from the
 * contexts as this module has merged them, and so may differ from what really runs.
 */
#include "inliner/loader/loader.h"

/* `list` is tracker_members or tracker_pieces. */
#define FOR_EACH_MEMBER(m, list, loader, node)                                                               \
    for (const uint32_t *(m) = (node) == NONE ? NULL : list((loader)->tracker, node); (m) && *(m) != NONE;   \
         (m)++)

#define FOR_EACH_FLOW_OF(flow, loader, node)                                                                 \
    FOR_EACH_MEMBER (piece, tracker_pieces, loader, node)                                                    \
        for (const struct flow *(flow) =                                                                     \
                 (loader)->plan->graph->flows + (loader)->plan->graph->context_flows[*piece].first,          \
                               *end = (flow) + (loader)->plan->graph->context_flows[*piece].count;           \
             (flow) < end; (flow)++)

/*
 * Fills `call_targets` with an indirect call's targets, and returns the call's total count. In a nested
 * profile, the total includes the targets that were inlined.
 */
static double gather_targets(struct loader *loader, uint32_t node, uint64_t location)
{
    bool nested = !loader->plan->graph->profile->context_sensitive;
    double total = 0;
    array_resize(loader->call_targets, 0);
    FOR_EACH_FLOW_OF (flow, loader, node) {
        if (flow->location != location)
            continue;
        total += nested && flow->child != NONE ? flow->weight : (double)flow->recorded;
        if (flow->recorded)
            array_push(loader->call_targets, (struct call_target){flow->name, (double)flow->recorded});
    }
    call_targets_merge(loader->call_targets);
    return total;
}

static void set_count(struct site *site, uint64_t count)
{
    /* LLVM does not annotate a block without a weight, so its calls keep their old counts. */
    if (!count)
        return;
    site->count = (uint32_t)MIN(count, UINT32_MAX);
    site->counted = true;
}

static void annotate_indirect(struct loader *loader, uint32_t index, uint32_t node)
{
    struct plan *plan = loader->plan;
    CallTargetArray *targets = loader->call_targets;
    double total = gather_targets(loader, node, graph_location(plan->graph, &plan_call(plan, index)->place));
    /* A target that has been promoted keeps its place in the value profile, so that it is not promoted again.
     */
    int64_t places = rules_integer(&plan->rules, P_ICP_MAX);
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[index]) {
        places--;
        for (guint i = 0; i < targets->len; i++) {
            const struct call_target *target = &targets->at[i];
            if (target->name != plan->graph->functions[plan->sites[direct].callee].own_name)
                continue;
            set_count(&plan->sites[direct], count_from_real(target->weight));
            total -= target->weight;
            array_remove(targets, i);
            break;
        }
    }
    plan_set_targets(plan, index, array_resize(targets, (guint)CLAMP(places, 0, targets->len)), total);
}

/*
 * Returns the count of each call of a function, summed over a node's contexts. Returns NULL if those contexts
 * do not describe the function.
 */
static const uint64_t *call_counts_in(struct loader *loader, uint32_t node, const struct function *function)
{
    const struct graph *graph = loader->plan->graph;
    uint32_t home = node == NONE ? NONE : graph->home[tracker_samples(loader->tracker, node).name];
    if (home == NONE || !function->call_count ||
        graph->program->functions[home].call_count != function->call_count)
        return NULL;
    const struct function *counted = &graph->program->functions[home];
    uint64_t *slots = array_resize_zeroed(array_resize(loader->counts, 0), graph_slot_count(counted))->at;
    FOR_EACH_MEMBER (member, tracker_pieces, loader, node) {
        struct span span = graph->context_counts[*member].calls;
        for (uint32_t i = span.first; i < span_end(span); i++)
            if (graph->call_counts[i].slot < loader->counts->len)
                slots[graph->call_counts[i].slot] += graph->call_counts[i].count;
    }
    return graph_counts_from_slots(counted, slots);
}

/*
 * Counts a call in code that was already inlined in the imported IR. This is slower than call_counts_in(),
 * and only such calls need it.
 */
static uint64_t count_in_scope(struct loader *loader, const struct instance *instance,
                               const struct call *call)
{
    uint32_t node = loader_scope_context(loader, instance->context, instance->function, call->scope);
    uint64_t location = graph_location(loader->plan->graph, &call->place), count = 0;
    FOR_EACH_MEMBER (member, tracker_members, loader, node)
        count += profile_count_at(loader->plan->graph->profile, *member, location);
    double entered = 0;
    FOR_EACH_FLOW_OF (flow, loader, node)
        entered += flow->location == location && flow->name != NONE ? flow->weight : 0;
    return MAX(count, count_from_real(entered));
}

/*
 * The number of blocks with a count of 0 at which LLVM's profile inference (profi) stops sending flow through
 * an inlined copy. For each unit of flow, it charges 11 to raise a block from 0, and 30 to lower an entry and
 * an exit instead, so three blocks are enough. A copy needs two more, because its first and last blocks merge
 * with its caller's.
 */
enum { STOPPING_BLOCKS = 5 };

/* Returns the number of blocks on the shortest path through a function, using only forward jumps. */
static uint32_t shortest_path(const struct function *function)
{
    g_autofree uint32_t *lengths = g_new0(uint32_t, function->block_count + 1);
    lengths[0] = 1;
    uint32_t last = 0;
    for (uint32_t i = 0; i < function->jump_count; i++) {
        struct jump jump = function->jumps[i];
        if (lengths[jump.from] && (!lengths[jump.to] || lengths[jump.to] > lengths[jump.from] + 1))
            lengths[jump.to] = lengths[jump.from] + 1;
        last = MAX(last, jump.to);
    }
    return lengths[last];
}

/*
 * Whether an inlined copy leaves the calls next to it without a count. LLVM 19 gives a count of 0 to the
 * blocks of a copy that has no context (getProbeWeight). If there are enough of them, profile inference finds
 * it cheaper to drop the flow than to send it through them.
 */
static bool stops_flow(const struct plan *plan, const struct site *site)
{
    if (site->state != SITE_INLINED || plan->instances[site->inlined].context != NONE ||
        site->variant->single_block)
        return false;
    return shortest_path(plan_facts(plan, site->callee)) >= STOPPING_BLOCKS;
}

/* Whether a copy in the basic block that starts at `steps` stops the flow. */
static bool block_is_stopped(const struct plan *plan, const struct instance *instance,
                             const struct step *steps, uint32_t count)
{
    if (plan->rules.build.release > 19 || !plan->graph->profile->probe_based)
        return false;
    for (uint32_t i = 0; i < count && steps[i].block == steps->block; i++)
        if (stops_flow(plan, &plan->sites[instance->first_site + steps[i].call]))
            return true;
    return false;
}

static void annotate_instance(struct loader *loader, const struct instance *instance)
{
    if (instance->dissolved)
        return;
    struct plan *plan = loader->plan;
    const struct function *function = plan_facts(plan, instance->function);
    const struct variant *variant = instance->site == NONE ? NULL : plan->sites[instance->site].variant;
    const struct step *steps = variant ? variant->steps : function->body;
    const uint64_t *counts = call_counts_in(loader, instance->context, function);
    uint32_t step_count = variant ? variant->step_count : function->call_count;
    bool stopped = false;
    for (uint32_t i = 0; i < step_count; i++) {
        if (!i || steps[i].block != steps[i - 1].block)
            stopped = block_is_stopped(plan, instance, steps + i, step_count - i);
        if (stopped)
            continue;
        uint32_t index = instance->first_site + steps[i].call;
        const struct call *call = &function->calls[steps[i].call];
        uint64_t count = counts ? counts[steps[i].call] : 0;
        if (call->scope != NONE)
            count = count_in_scope(loader, instance, call);
        /* An inlined body's first and last blocks merge with the caller's block, so they share its count. */
        if (variant && function->block_count && (!steps[i].block || steps[i].block == variant->exit_block))
            count = MAX(count, plan->sites[instance->site].count);
        if (!variant && function->block_count && !steps[i].block && !plan->rules.infers_flow)
            count = plan->functions[loader->function].entry_count;
        if (plan->sites[index].callee != NONE)
            set_count(&plan->sites[index], count);
        else if (count && instance->context != NONE && call->kind == CALL_INDIRECT)
            annotate_indirect(
                loader, index,
                loader_scope_context(loader, instance->context, instance->function, call->scope));
    }
}

static int by_name(const void *a, const void *b)
{
    return COMPARE(((const struct import_request *)a)->name, ((const struct import_request *)b)->name);
}

/*
 * Sorts the function's import requests and removes duplicates. LLVM keeps them in a set, so the order in
 * which contexts were merged must not matter.
 */
static void sort_requests(struct loader *loader)
{
    ImportRequestArray *requests = loader->plan->import_requests;
    struct import_request *all = requests->at;
    guint first = requests->len;
    while (first && all[first - 1].function == loader->function)
        first--;
    if (first == requests->len)
        return;
    qsort(all + first, requests->len - first, sizeof *all, by_name);
    guint count = first + 1;
    for (guint i = count; i < requests->len; i++)
        if (all[i].name != all[count - 1].name)
            all[count++] = all[i];
    array_resize(requests, count);
}

void loader_annotate(struct loader *loader)
{
    struct plan *plan = loader->plan;
    sort_requests(loader);
    uint64_t entry_block = 0;
    if (plan->rules.infers_flow)
        FOR_EACH_MEMBER (member, tracker_pieces, loader, loader->base)
            entry_block = count_add(entry_block, plan->graph->context_counts[*member].entry_block);
    struct plan_function *function = &plan->functions[loader->function];
    function->profiled = true;
    function->entry_count =
        entry_block ? entry_block : count_add(tracker_samples(loader->tracker, loader->base).head, 1);
    for (guint i = 0; i < loader->instances->len; i++)
        annotate_instance(loader, &plan->instances[loader->instances->at[i]]);
}

static void request(struct loader *loader, uint32_t name)
{
    struct import_request wanted = {loader->function, name};
    array_push(loader->plan->import_requests, wanted);
}

static int by_target(const void *left, const void *right)
{
    const struct flow *a = *(const struct flow *const *)left, *b = *(const struct flow *const *)right;
    return a->location != b->location ? COMPARE(a->location, b->location) : COMPARE(a->name, b->name);
}

/* With a nested profile that has the pre-inliner's marks, LLVM imports every callee with a count above 0. */
static bool is_worth_importing(struct plan *plan, uint64_t count)
{
    if (!plan->graph->profile->context_sensitive && rules_flag(&plan->rules, P_USE_PREINLINER))
        return count;
    return count_is_over_hot(&plan->validity, &plan->rules, count);
}

/* Requests the import of hot call targets. A target's count is summed over all the contexts in the node. */
static void request_targets(struct loader *loader, uint32_t node)
{
    GPtrArray *flows = loader->flows;
    g_ptr_array_set_size(flows, 0);
    FOR_EACH_FLOW_OF (flow, loader, node)
        if (flow->recorded)
            g_ptr_array_add(flows, (void *)flow);
    g_ptr_array_sort(flows, by_target);
    uint64_t sum = 0;
    for (guint i = 0; i < flows->len; i++) {
        const struct flow *flow = flows->pdata[i];
        sum = count_add(i && !by_target(&flows->pdata[i - 1], &flows->pdata[i]) ? sum : 0, flow->recorded);
        if (is_worth_importing(loader->plan, sum))
            request(loader, flow->name);
    }
}

void loader_request_imports(struct loader *loader, uint32_t first)
{
    struct plan *plan = loader->plan;
    if (plan->rules.build.lto != LTO_THIN || plan->scope != PLAN_MODULES || first == NONE)
        return;
    bool nested = !plan->graph->profile->context_sensitive,
         marks = rules_flag(&plan->rules, P_USE_PREINLINER);
    for (array_push(loader->pending, first); loader->pending->len;) {
        uint32_t node = array_pop(loader->pending);
        struct samples samples = tracker_samples(loader->tracker, node);
        bool hot = nested ? is_worth_importing(plan, samples.total)
                          : (marks && samples.marked) || count_is_hot(&plan->validity, &plan->rules,
                                                                      tracker_entry(loader->tracker, node));
        if (!samples.present || !hot)
            continue;
        request(loader, samples.name);
        request_targets(loader, node);
        tracker_children(loader->tracker, node, loader->pending);
    }
}
