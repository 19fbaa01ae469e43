#include "inliner/plan/stack.h"

/* Facts from before frames were measured have only the locals. */
double stack_own_bytes(const struct function *function)
{
    return function->frame_bytes ? function->frame_bytes : (double)function->simplified_stack_bytes;
}

/* The frame of a trivial call's callee is in its caller's already. */
static double bytes_at(const struct plan *plan, uint32_t site, double spill_share)
{
    const struct function *callee = plan_facts(plan, plan->sites[site].callee);
    double frame = stack_own_bytes(callee), locals = MIN(frame, (double)callee->simplified_stack_bytes);
    return plan->sites[site].trivial ? 0 : locals + (spill_share * (frame - locals));
}

double stack_copy_bytes(const struct plan *plan, uint32_t instance, double spill_share)
{
    return bytes_at(plan, plan->instances[instance].site, spill_share);
}

struct stack_chain stack_heaviest_chain(const struct plan *plan, uint32_t top, double spill_share)
{
    struct stack_chain heaviest = {0, top};
    g_autoptr(StackChainArray) pending = array_push(array_new(StackChainArray), heaviest);
    while (pending->len) {
        struct stack_chain chain = array_pop(pending);
        heaviest = chain.bytes > heaviest.bytes ? chain : heaviest;
        const struct instance *instance = &plan->instances[chain.last];
        for (uint32_t call = 0; call < instance->call_count; call++)
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted)
                if (plan->sites[s].state == SITE_INLINED)
                    array_push(pending, (struct stack_chain){chain.bytes + bytes_at(plan, s, spill_share),
                                                             plan->sites[s].inlined});
    }
    return heaviest;
}

/* Of the copy at a site, and of all that hold it. */
static double bytes_down_to(const struct plan *plan, uint32_t site, double spill_share)
{
    double bytes = 0;
    for (; site != NONE; site = plan->instances[plan->sites[site].instance].site)
        bytes += bytes_at(plan, site, spill_share);
    return bytes;
}

bool stack_over_limit(const struct plan *plan, uint32_t site, enum body body)
{
    double limit = plan->rules.values[P_MAX_FRAME];
    if (isinf(limit))
        return false;
    uint32_t root = plan_root(plan, site), tree = plan->functions[plan->sites[site].callee].instance;
    double own =
        MAX(stack_own_bytes(plan_facts(plan, root)), plan->frame_floors ? plan->frame_floors[root] : 0);
    double spill_share = own > limit ? 0 : SPILL_SHARE;
    double added =
        bytes_at(plan, site, spill_share) +
        (body == BODY_CURRENT && tree != NONE ? stack_heaviest_chain(plan, tree, spill_share).bytes : 0);
    return added > 0 &&
           own + added + bytes_down_to(plan, plan->instances[plan->sites[site].instance].site, spill_share) >
               limit;
}

double stack_link_limit(const struct rules *rules)
{
    return rules->build.lto == LTO_THIN ? floor(rules->values[P_MAX_FRAME] / 4) : INFINITY;
}

/* rustc's two steps share their options. */
bool stack_barred_at_link(const struct plan *plan, uint32_t callee)
{
    return (plan->step == AT_LINK || plan->rules.build.rust) &&
           (double)plan->functions[callee].stack_bytes > stack_link_limit(&plan->rules);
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
