#include "inliner/plan/stack.h"

#include "inliner/plan/freeze.h"

/* Facts without measured frames have only the locals. */
double stack_own_bytes(const struct function *function)
{
    return function->frame_bytes ? function->frame_bytes : (double)function->simplified_stack_bytes;
}

/* The frame of a trivial call's callee is in its caller's already. */
double stack_copy_bytes(const struct graph *graph, const struct call_copy *call, double spill_share)
{
    const struct function *callee = graph_facts(graph, call->callee);
    double frame = stack_own_bytes(callee), locals = MIN(frame, (double)callee->simplified_stack_bytes);
    return call->trivial ? 0 : locals + (spill_share * (frame - locals));
}

/* The last call of a chain, in a depth-first search. */
struct chain_end {
    const struct tree_call *call;
    double bytes;
    uint32_t before; /* among those that the search has visited, or NONE */
};
DEFINE_ARRAY(ChainEndArray, struct chain_end);

static void extend(const struct graph *graph, const struct tree *tree, struct chain_end from,
                   double spill_share, ChainEndArray *pending)
{
    FOR_EACH_TREE_CALL (i, tree) {
        const struct tree_call *call = &tree->calls[i];
        if (call->state == SITE_INLINED)
            array_push(pending, (struct chain_end){
                                    call, from.bytes + stack_copy_bytes(graph, &call->copy, spill_share),
                                    from.before});
    }
}

double stack_heaviest_chain(const struct graph *graph, const struct tree *tree, double spill_share,
                            TreeCallArray *chain)
{
    g_auto(ChainEndArray) pending = {0};
    g_auto(ChainEndArray) visited = {0};
    struct chain_end heaviest = {.before = NONE};
    extend(graph, tree, heaviest, spill_share, &pending);
    while (pending.len) {
        struct chain_end end = array_pop(&pending);
        heaviest = end.bytes > heaviest.bytes ? end : heaviest;
        if (chain)
            end.before = array_push(&visited, end)->len - 1;
        extend(graph, end.call->inlined, end, spill_share, &pending);
    }
    for (const struct chain_end *end = &heaviest; chain && end && end->call;
         end = end->before == NONE ? NULL : &visited.at[end->before])
        array_insert(chain, 0, end->call, 1);
    return heaviest.bytes;
}

/* What the copy at a site adds, with all that hold it. */
static double bytes_down_to(const struct plan *plan, uint32_t site, double spill_share)
{
    double bytes = 0;
    for (; site != NONE; site = plan_site_above(plan, site))
        bytes += stack_copy_bytes(plan->graph, &plan->sites[site].copy, spill_share);
    return bytes;
}

bool stack_over_limit(const struct plan *plan, uint32_t index, enum body body)
{
    double limit = plan->rules.values[P_MAX_FRAME];
    if (isinf(limit))
        return false;
    const struct site *site = &plan->sites[index];
    double own = stack_own_bytes(plan_facts(plan, plan_root(plan, index)));
    double spill_share = stack_spill_share(own, limit);
    double added = stack_copy_bytes(plan->graph, &site->copy, spill_share);
    if (body == BODY_CURRENT && plan->functions[site->callee].changes)
        added += stack_heaviest_chain(plan->graph, plan_body(plan, site->callee).tree, spill_share, NULL);
    return added > 0 && own + added + bytes_down_to(plan, plan_site_above(plan, index), spill_share) > limit;
}

double stack_link_limit(const struct rules *rules)
{
    return rules->build.lto == LTO_THIN ? floor(rules->values[P_MAX_FRAME] / 4) : INFINITY;
}

/* rustc's two steps share their options. */
bool stack_barred_at_link(const struct rules *rules, enum lto_step step, uint64_t callee_bytes)
{
    return (step == AT_LINK || rules->build.rust) && (double)callee_bytes > stack_link_limit(rules);
}

float *stack_floors(const struct plan *plan)
{
    if (isinf(plan->rules.values[P_MAX_FRAME]) || plan->scope != PLAN_PROGRAM)
        return NULL;
    float *floors = g_new0(float, plan->graph->program->function_count + 1);
    FOR_EACH_INLINED (i, plan) {
        const struct instance *instance = &plan->instances[i];
        float *floor = &floors[plan->graph->functions[instance->function].body];
        *floor = MAX(*floor, (float)(stack_own_bytes(plan_facts(plan, instance->root)) +
                                     bytes_down_to(plan, instance->site, SPILL_SHARE)));
    }
    return floors;
}
