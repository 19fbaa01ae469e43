#include "inliner/policies/chains.h"

/*
 * The number of an indirect call's targets to explore. Only a few can be promoted, and a policy may explore
 * the call again after each refusal, so keeping them all would be slow.
 */
enum { TARGETS_KEPT = 32 };

/* A flow, with the call that it would pass through. */
struct hop {
    uint32_t call, name, flow;
};

struct pending {
    uint32_t context, scope;
};

struct chains *chains_new(void)
{
    struct chains *chains = g_new(struct chains, 1);
    *chains = (struct chains){array_new(LinkArray), array_new(Uint32Array), array_new(SpanArray),
                              array_new(HopArray), array_new(PendingArray)};
    return chains;
}

void chains_free(struct chains *chains)
{
    array_unref(chains->links);
    array_unref(chains->members);
    array_unref(chains->spans);
    array_unref(chains->hops);
    array_unref(chains->pending);
    g_free(chains);
}

static int hop_order(const void *left, const void *right)
{
    const struct hop *a = left, *b = right;
    if (a->call != b->call)
        return COMPARE(a->call, b->call);
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->flow, b->flow);
}

static void add_hop(struct chains *chains, uint32_t call, uint32_t name, uint32_t flow)
{
    struct hop hop = {call, name, flow};
    array_push(chains->hops, hop);
}

/* Adds the link for some hops, unless nothing at or under it can reach `min_count`. */
static void add_link(struct chains *chains, const struct plan *plan, struct link link, struct span hops,
                     double min_count)
{
    struct span members = {chains->members->len, 0};
    double below = 0;
    for (uint32_t i = hops.first; i < span_end(hops); i++) {
        uint32_t index = chains->hops->at[i].flow, site = plan->links[index].site;
        const struct flow *flow = &plan->graph->flows[index];
        link.count += flow->weight;
        link.fresh += site != NONE && plan->sites[site].state == SITE_INLINED ? 0 : flow->weight;
        if (flow->child != NONE) {
            below += plan->graph->hottest_below[flow->child];
            array_push(chains->members, flow->child);
            members.count++;
        }
    }
    if (link.parent != NONE && MAX(link.count, below) < min_count)
        return;
    if (below < min_count)
        members.count = 0;
    link.growth += link.variant ? link.variant->growth : 0;
    array_push(chains->links, link);
    array_push(chains->spans, members);
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/* Drops all but the `most` heaviest of the links from `first` on. */
static void keep_heaviest(struct chains *chains, guint first, guint most)
{
    guint count = chains->links->len - first, kept = first;
    if (count <= most)
        return;
    struct link *links = chains->links->at;
    g_autofree double *counts = g_new0(double, count);
    for (guint i = 0; i < count; i++)
        counts[i] = links[first + i].count;
    qsort(counts, count, sizeof *counts, heaviest_first);
    guint ties = 0;
    while (ties < most && counts[most - 1 - ties] == counts[most - 1])
        ties++;
    for (guint i = first; i < first + count; i++) {
        if (links[i].count < counts[most - 1] || (links[i].count == counts[most - 1] && !ties))
            continue;
        ties -= links[i].count == counts[most - 1];
        chains->spans->at[kept] = chains->spans->at[i];
        links[kept++] = links[i];
    }
    array_resize(chains->links, kept);
    array_resize(chains->spans, kept);
}

/* Adds a link for each target among the hops of one call. */
static void add_targets(struct chains *chains, const struct plan *plan, struct link link, uint32_t caller,
                        struct span hops, double min_count)
{
    const struct hop *all = chains->hops->at;
    const struct function *function = plan_facts(plan, caller);
    link.indirect = true;
    link.growth += promotion_growth(&function->calls[link.call], function->body[link.call].invoke);
    guint before = chains->links->len;
    for (uint32_t first = hops.first, end = first; first < span_end(hops); first = end) {
        while (end < span_end(hops) && all[end].name == all[first].name)
            end++;
        if (all[first].name == NONE)
            continue;
        link.callee = plan_symbol(plan, caller, all[first].name);
        link.variant = link.callee == NONE ? NULL : plan_facts(plan, link.callee)->variants;
        add_link(chains, plan, link, (struct span){first, end - first}, min_count);
    }
    keep_heaviest(chains, before, (guint)MAX(rules_integer(&plan->rules, P_ICP_MAX), TARGETS_KEPT));
}

static void add_hops(struct chains *chains, const struct graph *graph, uint32_t function, struct pending from)
{
    for (uint32_t f = graph->context_flows[from.context].first;
         f < span_end(graph->context_flows[from.context]); f++) {
        const struct flow *flow = &graph->flows[f];
        const struct flow_target target = flow_target(graph, function, from.scope, flow);
        if (target.call != NONE)
            add_hop(chains, target.call, flow->name, f);
        else if (target.scope != NONE && flow->child != NONE)
            array_push(chains->pending, (struct pending){flow->child, target.scope});
    }
}

static void extend(struct chains *chains, const struct plan *plan, uint32_t index, double min_count)
{
    const struct link parent = chains->links->at[index];
    struct span members = chains->spans->at[index];
    array_resize(chains->hops, 0);
    for (uint32_t i = members.first; i < span_end(members); i++)
        add_hops(chains, plan->graph, parent.callee, (struct pending){chains->members->at[i], NONE});
    while (chains->pending->len)
        add_hops(chains, plan->graph, parent.callee, array_pop(chains->pending));
    array_sort(chains->hops, hop_order);

    const struct hop *all = chains->hops->at;
    for (uint32_t first = 0, end = 0; first < chains->hops->len; first = end) {
        while (end < chains->hops->len && all[end].call == all[first].call)
            end++;
        const struct step *written =
            variant_step(plan_facts(plan, parent.callee), parent.variant, all[first].call);
        if (!written)
            continue;
        const struct step resolved = plan_step(plan, parent.callee, written), *step = &resolved;
        struct link link = {index,
                            step->call,
                            step->callee,
                            parent.depth + 1,
                            step_variant(plan->graph->program, step),
                            .growth = parent.growth};
        if (step->callee == NONE)
            add_targets(chains, plan, link, parent.callee, (struct span){first, end - first}, min_count);
        else
            add_link(chains, plan, link, (struct span){first, end - first}, min_count);
    }
}

void chains_explore(struct chains *chains, const struct plan *plan, uint32_t index, uint32_t max_depth,
                    double min_count)
{
    const struct site *site = &plan->sites[index];
    array_resize(chains->links, 0);
    array_resize(chains->members, 0);
    array_resize(chains->spans, 0);
    array_resize(chains->hops, 0);
    FOR_EACH_FLOW (f, plan, site)
        add_hop(chains, site->call, plan->graph->flows[f].name, f);
    struct link first = {NONE, site->call, site->callee, 1, site->variant, .growth = 0};
    struct span all = {0, chains->hops->len};
    if (site->callee == NONE) {
        array_sort(chains->hops, hop_order);
        add_targets(chains, plan, first, plan->instances[site->instance].function, all, min_count);
    } else {
        first.count = first.fresh = plan_borrowed(plan, (uint32_t)(site - plan->sites));
        add_link(chains, plan, first, all, min_count);
    }
    for (uint32_t i = 0; i < chains->links->len; i++) {
        const struct link *link = &chains->links->at[i];
        bool legal = link->variant && link->variant->verdict != VERDICT_NEVER &&
                     link->callee != plan_root(plan, index);
        if (legal && link->depth < max_depth)
            extend(chains, plan, i, min_count);
    }
}

static uint32_t inline_link(struct plan *plan, uint32_t site, const struct link *link, enum reason *reason)
{
    if (plan->sites[site].state != SITE_OPEN) {
        *reason = REASON_NEVER;
        return NONE;
    }
    if (plan->sites[site].callee != link->callee || link->callee == NONE) {
        if (!plan_can_promote(plan, site, link->callee, reason))
            return NONE;
        site = plan_promote(plan, site, link->callee);
    }
    struct price price = plan_price(plan, site, BODY_ORIGINAL);
    if (price.verdict == VERDICT_NEVER) {
        *reason = price.reason;
        return NONE;
    }
    struct decision decision = plan_decision(plan, site, *reason);
    uint32_t instance = plan_inline(plan, site, BODY_ORIGINAL);
    decision.cost = price.cost;
    decision.inlined = true;
    plan_record(plan, decision);
    return instance;
}

bool chains_inline(const struct chains *chains, struct plan *plan, uint32_t site, uint32_t last,
                   enum reason *reason)
{
    const struct link *links = chains->links->at;
    g_autofree uint32_t *chain = g_new0(uint32_t, links[last].depth);
    for (uint32_t link = last; link != NONE; link = links[link].parent)
        chain[links[link].depth - 1] = link;
    struct checkpoint checkpoint = plan_checkpoint(plan);
    for (uint32_t i = 0, instance = NONE; i < links[last].depth; i++) {
        enum reason why = chain[i] == last ? *reason : REASON_LEADS_TO_HOT;
        const struct link *link = &links[chain[i]];
        instance =
            inline_link(plan, i ? plan->instances[instance].first_site + link->call : site, link, &why);
        if (instance == NONE) {
            plan_rollback(plan, checkpoint);
            *reason = why;
            return false;
        }
    }
    return true;
}
