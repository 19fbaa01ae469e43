/*
 * Keeps the counts right as the plan changes: each context stays with the instance that owns it, and each
 * site's weight equals the sum of the flows through it.
 *
 * Some calls have no context of their own, as in a flat profile. When such a call is inlined, the new
 * instance borrows counts from the callee's top-level profile, in proportion to the call's share of the
 * callee's entries. Only the top-level profile lends, because a later inlining could move any other context
 * away with its counts.
 */
#include "inliner/plan/parts.h"

#include <string.h>

static uint32_t definition_of(const struct plan *plan, uint32_t callee)
{
    uint32_t definition = plan->graph->functions[plan->graph->functions[callee].body].definition;
    return definition != NONE && function_defined(plan_facts(plan, definition)) ? definition : callee;
}

static void count_removed(struct plan *plan, const struct site *site, double weight)
{
    plan->calls_removed += weight;
    plan->functions[definition_of(plan, site->callee)].entries -= weight;
}

static void add_weight(struct plan *plan, struct site *site, double weight)
{
    site->weight += weight;
    if (site->state == SITE_INLINED)
        count_removed(plan, site, weight);
}

void counts_set_state(struct plan *plan, uint32_t index, enum site_state state)
{
    struct site *site = &plan->sites[index];
    site->state = (uint8_t)state;
    count_removed(plan, site, state == SITE_INLINED ? site->weight : -site->weight);
}

static void relink(struct plan *plan, uint32_t flow, uint32_t site)
{
    struct flow_link *links = plan->links, *link = &links[flow];
    if (link->site == site)
        return;
    if (link->site != NONE) {
        *(link->previous == NONE ? &plan->sites[link->site].flows : &links[link->previous].next) = link->next;
        if (link->next != NONE)
            links[link->next].previous = link->previous;
        add_weight(plan, &plan->sites[link->site], -plan->graph->flows[flow].weight);
    }
    *link = (struct flow_link){site, site == NONE ? NONE : plan->sites[site].flows, NONE};
    if (site == NONE)
        return;
    if (link->next != NONE)
        links[link->next].previous = flow;
    plan->sites[site].flows = flow;
    add_weight(plan, &plan->sites[site], plan->graph->flows[flow].weight);
}

/*
 * Returns the site that a flow goes through: the call itself, or one of its promotions. Returns NONE if the
 * call was folded away or has another callee.
 */
static uint32_t site_taken(const struct plan *plan, uint32_t index, const struct flow *flow)
{
    const struct site *site = &plan->sites[index];
    if (!flow_passes(plan->graph, flow, &site->copy))
        return NONE;
    FOR_EACH_PROMOTION (direct, plan, site)
        if (flow_passes(plan->graph, flow, &plan->sites[direct].copy))
            return direct;
    return index;
}

static struct owner owner_beyond(const struct plan *plan, uint32_t index, const struct flow *flow)
{
    const struct site *site = index == NONE ? NULL : &plan->sites[index];
    if (site && site->state == SITE_INLINED)
        return (struct owner){site->inlined, NONE};
    /* Several static functions may share a name. The site's callee tells which one is meant. */
    bool local = site && site->variant && plan_facts(plan, site->callee)->linkage == LINKAGE_LOCAL;
    return (struct owner){local ? site->callee : plan->graph->home[flow->name], NONE};
}

static void hand_over(struct plan *plan, uint32_t context, struct owner owner)
{
    if (plan->owners[context].instance != owner.instance || plan->owners[context].scope != owner.scope) {
        plan->owners[context] = owner;
        array_push(&plan->work->moves, (struct owner_change){context, owner});
    }
}

static void route(struct plan *plan, uint32_t index, uint32_t call)
{
    const struct flow *flow = &plan->graph->flows[index];
    uint32_t site = call == NONE ? NONE : site_taken(plan, call, flow);
    relink(plan, index, site);
    if (flow->child != NONE)
        hand_over(plan, flow->child, owner_beyond(plan, site, flow));
}

static void route_context(struct plan *plan, struct owner_change move)
{
    const struct graph *graph = plan->graph;
    const struct instance *owner = move.owner.instance == NONE ? NULL : &plan->instances[move.owner.instance];
    for (uint32_t f = graph->context_flows[move.context].first;
         f < span_end(graph->context_flows[move.context]); f++) {
        const struct flow *flow = &graph->flows[f];
        const struct flow_target taken = owner ? flow_target(graph, owner->function, move.owner.scope, flow)
                                               : (struct flow_target){NONE, NONE};
        if (taken.scope == NONE) {
            route(plan, f, taken.call == NONE ? NONE : owner->first_site + taken.call);
            continue;
        }
        relink(plan, f, NONE);
        if (flow->child != NONE)
            hand_over(plan, flow->child, (struct owner){move.owner.instance, taken.scope});
    }
}

static void settle(struct plan *plan)
{
    while (plan->work->moves.len) {
        struct owner_change move = array_pop(&plan->work->moves);
        move.owner = plan->owners[move.context]; /* Its owner may have changed again since it was queued. */
        route_context(plan, move);
    }
}

void counts_reroute(struct plan *plan, uint32_t index)
{
    uint32_t call = plan->instances[plan->sites[index].instance].first_site + plan->sites[index].call;
    for (uint32_t flow = plan->sites[index].flows, next = 0; flow != NONE; flow = next) {
        next = plan->links[flow].next;
        route(plan, flow, call);
    }
    settle(plan);
}

static void count_entries(struct plan *plan, uint32_t context)
{
    const struct graph *graph = plan->graph;
    for (uint32_t f = graph->context_flows[context].first; f < span_end(graph->context_flows[context]); f++) {
        const struct flow *flow = &graph->flows[f];
        const struct site *site = plan->links[f].site == NONE ? NULL : &plan->sites[plan->links[f].site];
        if (!site && plan->owners[context].instance != NONE)
            continue;
        uint32_t callee = flow->name == NONE ? NONE : graph->home[flow->name];
        if (site && site->callee != NONE)
            callee = definition_of(plan, site->callee);
        if (callee != NONE)
            plan->functions[callee].entries += flow->weight;
        plan->calls += flow->weight;
        plan->calls_outside += site ? 0 : flow->weight;
    }
}

void counts_start(struct plan *plan)
{
    const struct profile *profile = plan->graph->profile;
    memset(plan->links, 0xff, plan->graph->flow_count * sizeof *plan->links);
    memset(plan->owners, 0xff, profile->context_count * sizeof *plan->owners);
    /* Parents come before their children, and routing a parent sets its children's owners. */
    for (uint32_t c = 1; c < profile->context_count; c++) {
        if (profile->contexts[c].parent == ROOT_CONTEXT)
            plan->owners[c].instance = plan->graph->home[profile->contexts[c].name];
        route_context(plan, (struct owner_change){c, plan->owners[c]});
        plan->work->moves.len = 0;
        count_entries(plan, c);
    }
    /* A function may also be entered from code that was not sampled. */
    g_autofree double *seen = g_new0(double, plan->instance_count + 1);
    for (uint32_t c = 1; c < profile->context_count; c++)
        if (plan->owners[c].instance != NONE && plan->owners[c].scope == NONE)
            seen[plan->owners[c].instance] += (double)profile->contexts[c].entry;
    for (uint32_t f = 0; f < plan->instance_count; f++)
        plan->functions[f].entries = MAX(plan->functions[f].entries, seen[f]);
}

double plan_borrowed(const struct plan *plan, uint32_t site)
{
    return site < plan->work->borrowed->len ? plan->work->borrowed->at[site] : 0;
}

static void add_borrowed(struct plan *plan, struct site *site, double weight)
{
    DoubleArray *borrowed = plan->work->borrowed;
    guint index = (guint)(site - plan->sites);
    if (index >= borrowed->len)
        array_resize_zeroed(borrowed, index + 1);
    borrowed->at[index] += weight;
    add_weight(plan, site, weight);
}

static void lend(struct plan *plan, struct site *from, struct site *to, double weight)
{
    add_borrowed(plan, from, -weight);
    add_borrowed(plan, to, weight);
}

/*
 * Returns the sites of the function's out-of-line body. Returns NULL if that body is another module's copy
 * with different calls.
 */
static struct site *lenders_of(struct plan *plan, const struct instance *instance)
{
    const struct instance *body = &plan->instances[definition_of(plan, instance->function)];
    return body->call_count == instance->call_count ? &plan->sites[body->first_site] : NULL;
}

void counts_borrow(struct plan *plan, uint32_t index)
{
    const struct instance *instance = &plan->instances[index];
    const struct site *above = &plan->sites[instance->site];
    double weight = plan_borrowed(plan, instance->site);
    FOR_EACH_FLOW (f, plan, above)
        if (plan->graph->flows[f].child == NONE && plan->graph->flows[f].name != NONE)
            weight += plan->graph->flows[f].weight;
    if (weight <= 0)
        return;
    const struct graph *graph = plan->graph;
    uint32_t base = profile_outermost(graph->profile, graph->functions[instance->function].own_name);
    uint32_t calls = plan->site_count - instance->first_site;
    if (base == NONE || !calls)
        return;
    struct site *lenders = lenders_of(plan, instance);
    if (!lenders)
        return;
    double *own = array_resize_zeroed(array_resize(&plan->work->lendable, 0), calls)->at;
    uint32_t first = (uint32_t)(lenders - plan->sites);
    for (uint32_t f = graph->context_flows[base].first; f < span_end(graph->context_flows[base]); f++) {
        uint32_t site = plan->links[f].site;
        if (site >= first && site < first + calls)
            own[site - first] += graph->flows[f].weight;
    }
    double share = weight / MAX(weight, (double)graph->profile->contexts[base].entry);
    for (uint32_t call = 0; call < calls; call++) {
        struct site *to = &plan->sites[instance->first_site + call];
        if (own[call] <= 0 || to->state != SITE_OPEN)
            continue;
        double left = own[call] + plan_borrowed(plan, first + call);
        lend(plan, &lenders[call], to, CLAMP(floor(share * own[call]), 0, MAX(left, 0)));
    }
}

void counts_repay(struct plan *plan, uint32_t index)
{
    const struct instance *instance = &plan->instances[index];
    for (uint32_t s = instance->first_site; s < plan->site_count; s++)
        if (plan_borrowed(plan, s) != 0)
            lend(plan, &plan->sites[s], lenders_of(plan, instance) + plan->sites[s].call,
                 plan_borrowed(plan, s));
}
