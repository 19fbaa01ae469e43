/* Follows SampleProfileLoader, LLVM 19. */
#include "inliner/loader/loader.h"

static uint32_t enter_scope(struct loader *loader, uint32_t node, uint32_t function, uint32_t scope)
{
    const struct graph *graph = loader->plan->graph;
    const struct scope *scopes = graph->program->functions[function].scopes;
    /* Scopes point outwards, and are followed inwards. Their depth has a small limit. */
    for (uint32_t reached = NONE; reached != scope && node != NONE;) {
        uint32_t next = scope;
        while (scopes[next].parent != reached)
            next = scopes[next].parent;
        node = overlay_child(loader->overlay, node, graph_location(graph, &scopes[next].place),
                             graph->scope_names[graph->functions[function].first_scope + next]);
        reached = next;
    }
    return node;
}

/* The context of the code that holds a call. */
static uint32_t caller_context(struct loader *loader, uint32_t site)
{
    const struct plan *plan = loader->plan;
    uint32_t instance = plan->sites[site].instance;
    const struct call *call = plan_call(plan, site);
    uint32_t node = instance == loader->function
                        ? loader->base
                        : ELEMENTS(loader->nodes, uint32_t)[instance - loader->first_instance];
    /* Only the contexts of a context-sensitive profile are searched for a call without a probe. */
    bool sought =
        plan->graph->profile->context_sensitive ? call->placed : graph_counts_call(plan->graph, call);
    return sought ? enter_scope(loader, node, plan->instances[instance].function, call->scope) : NONE;
}

static uint64_t location_of(const struct loader *loader, uint32_t site)
{
    return graph_location(loader->plan->graph, &plan_call(loader->plan, site)->place);
}

static uint32_t callee_context(struct loader *loader, uint32_t site)
{
    uint32_t name = loader->plan->graph->functions[loader->plan->sites[site].callee].callee_name;
    return overlay_child(loader->overlay, caller_context(loader, site), location_of(loader, site), name);
}

static uint32_t find_targets(struct loader *loader, uint32_t site)
{
    uint32_t caller = caller_context(loader, site);
    g_array_set_size(loader->targets, 0);
    if (caller != NONE)
        overlay_children_at(loader->overlay, caller, location_of(loader, site), loader->targets);
    return caller;
}

/* Ties go to the first child in a context-sensitive profile, and to the last in a nested one. */
static uint32_t hottest_target(struct loader *loader, uint32_t site)
{
    const struct profile *profile = loader->plan->graph->profile;
    uint64_t location = location_of(loader, site);
    uint32_t best = NONE;
    struct samples most = {0};
    find_targets(loader, site);
    for (guint i = 0; i < loader->targets->len; i++) {
        uint32_t node = ELEMENTS(loader->targets, uint32_t)[i];
        struct samples samples = overlay_samples(loader->overlay, node);
        bool earlier =
            best != NONE && profile_child_order(profile, location, samples.name, location, most.name) < 0;
        if (samples.total > most.total ||
            (samples.total == most.total && earlier == profile->context_sensitive)) {
            best = node;
            most = samples;
        }
    }
    return profile->context_sensitive && !most.total ? NONE : best;
}

uint32_t loader_context(struct loader *loader, uint32_t site)
{
    if (loader->plan->sites[site].callee == NONE)
        return hottest_target(loader, site);
    uint32_t node = callee_context(loader, site);
    return node != NONE && overlay_samples(loader->overlay, node).present ? node : NONE;
}

static int target_order(const void *left, const void *right, void *data)
{
    struct loader *loader = data;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct name *names = loader->plan->graph->profile->names;
    int order = COMPARE(overlay_entry(loader->overlay, b), overlay_entry(loader->overlay, a));
    return order ? order
                 : COMPARE(names[overlay_samples(loader->overlay, a).name].guid,
                           names[overlay_samples(loader->overlay, b).name].guid);
}

uint64_t loader_targets(struct loader *loader, uint32_t site)
{
    uint32_t caller = find_targets(loader, site);
    bool nested = caller != NONE && !loader->plan->graph->profile->context_sensitive;
    uint64_t sum =
        nested ? overlay_target_count(loader->overlay, caller, location_of(loader, site), NONE) : 0;
    for (guint i = 0; i < loader->targets->len; i++)
        sum = count_add(sum, overlay_entry(loader->overlay, ELEMENTS(loader->targets, uint32_t)[i]));
    g_array_sort_with_data(loader->targets, target_order, loader);
    return sum;
}

static uint32_t target_of(const struct loader *loader, uint32_t node)
{
    return graph_symbol(loader->plan->graph, plan_facts(loader->plan, loader->function)->module,
                        overlay_samples(loader->overlay, node).name);
}

static struct decision decision_for(const struct loader *loader, struct candidate candidate,
                                    enum reason reason)
{
    struct decision decision = plan_decision(loader->plan, candidate.site, reason);
    if (decision.callee == NONE && candidate.node != NONE)
        decision.callee = target_of(loader, candidate.node);
    if (candidate.node != NONE)
        decision.count = candidate.count;
    decision.limit = loader->limit;
    return decision;
}

void loader_refuse(struct loader *loader, struct candidate candidate, enum reason reason)
{
    plan_record(loader->plan, decision_for(loader, candidate, reason));
}

/* Fills in the figures and the reason, and gives whether to inline. */
static bool judge(struct loader *loader, struct candidate candidate, struct decision *decision)
{
    const struct rules *rules = &loader->plan->rules;
    bool hot = !loader->prioritized || candidate.count > rules->hot_count;
    struct price price = plan_price(loader->plan, candidate.site, BODY_CURRENT);
    decision->cost = price.cost;
    decision->threshold = rules_integer(rules, hot ? P_HOT_THRESHOLD : P_COLD_THRESHOLD);
    bool marked = rules_flag(rules, P_USE_PREINLINER) && candidate.node != NONE &&
                  overlay_samples(loader->overlay, candidate.node).marked;
    if (rules_flag(rules, P_DISABLE_INLINING))
        decision->reason = REASON_DISABLED;
    else if (price.verdict == VERDICT_NEVER)
        decision->reason = price.reason;
    else if (!hot && !rules_flag(rules, P_INLINE_SIZE))
        decision->reason = REASON_COLD;
    else if (price.verdict == VERDICT_ALWAYS || marked)
        decision->reason = price.verdict == VERDICT_ALWAYS ? REASON_ALWAYS : REASON_MARKED;
    else if (price.cost >= decision->threshold)
        decision->reason = REASON_TOO_COSTLY;
    else if (!hot)
        decision->reason = price.last_call ? REASON_LAST_CALL : REASON_CHEAP;
    return decision->reason < REASON_COLD;
}

/* Finds the contexts of the instances that an inlining made, which then stay out of any merging. */
static void adopt_instances(struct loader *loader)
{
    const struct plan *plan = loader->plan;
    for (uint32_t i = loader->first_instance + loader->nodes->len; i < plan->instance_count; i++) {
        uint32_t node = callee_context(loader, plan->instances[i].site);
        g_array_append_val(loader->nodes, node);
        if (node != NONE && overlay_samples(loader->overlay, node).present)
            overlay_mark_inlined(loader->overlay, node);
    }
}

uint32_t loader_inline(struct loader *loader, struct candidate candidate, enum reason reason)
{
    struct decision decision = decision_for(loader, candidate, reason);
    if (!judge(loader, candidate, &decision)) {
        plan_record(loader->plan, decision);
        return NONE;
    }
    uint32_t instance = plan_take(loader->plan, decision, BODY_CURRENT);
    adopt_instances(loader);
    return instance;
}

uint32_t loader_promote(struct loader *loader, struct candidate candidate, uint64_t all_targets)
{
    struct plan *plan = loader->plan;
    uint32_t target = target_of(loader, candidate.node), indirect = candidate.site;
    enum reason reason = REASON_DISABLED;
    if (rules_flag(&plan->rules, P_DISABLE_INLINING) || !plan_can_promote(plan, indirect, target, &reason)) {
        loader_refuse(loader, candidate, reason);
        return NONE;
    }
    struct checkpoint checkpoint = plan_checkpoint(plan);
    uint32_t direct = plan_promote(plan, indirect, target);
    if (plan_over_budget(plan)) {
        plan_rollback(plan, checkpoint);
        loader_refuse(loader, candidate, REASON_BUDGET);
        return NONE;
    }
    uint32_t instance =
        loader_inline(loader, (struct candidate){direct, candidate.node, candidate.count}, REASON_HOT);
    if (instance == NONE && all_targets && plan_call(plan, direct)->place.probe)
        plan->sites[direct].factor = (uint8_t)MIN((float)candidate.count / (float)all_targets * 100, 100);
    return instance;
}

static void merge_refused(struct loader *loader)
{
    const struct plan *plan = loader->plan;
    for (guint i = 0; i < loader->refused->len; i++) {
        struct candidate candidate = ELEMENTS(loader->refused, struct candidate)[i];
        const struct site *site = &plan->sites[candidate.site];
        uint32_t name = site->variant ? plan->graph->functions[site->callee].own_name : NONE;
        if (site->state == SITE_OPEN && name != NONE)
            overlay_merge_inlinee(loader->overlay, candidate.node, name);
    }
}

static bool start_function(struct loader *loader, uint32_t function)
{
    const struct plan *plan = loader->plan;
    uint32_t name = plan->graph->functions[function].own_name;
    const struct function *facts = plan_facts(plan, function);
    if (name == NONE || !function_defined(facts) || facts->flags & FUNCTION_NO_PROFILE)
        return false;
    loader->function = function;
    loader->base = overlay_base(loader->overlay, name);
    loader->limit = NO_FIGURE;
    loader->first_instance = plan->instance_count;
    g_array_set_size(loader->nodes, 0);
    g_array_set_size(loader->refused, 0);
    return loader->base != NONE && overlay_samples(loader->overlay, loader->base).total &&
           plan_can_change(plan, function);
}

static void finish_function(struct loader *loader)
{
    const struct plan *plan = loader->plan;
    if (!plan->graph->profile->context_sensitive && rules_flag(&plan->rules, P_MERGE_INLINEE))
        merge_refused(loader);
    /* Code that the IR had inlined already keeps its contexts too. */
    for (uint32_t i = 0; i <= loader->nodes->len; i++) {
        uint32_t function = i ? plan->instances[loader->first_instance + i - 1].function : loader->function;
        uint32_t outer = i ? ELEMENTS(loader->nodes, uint32_t)[i - 1] : loader->base;
        for (uint32_t scope = 0; scope < plan_facts(plan, function)->scope_count; scope++) {
            uint32_t node = enter_scope(loader, outer, function, scope);
            if (node != NONE)
                overlay_mark_inlined(loader->overlay, node);
        }
    }
}

void loader_run(struct plan *plan, bool prioritized, void (*inline_function)(struct loader *, void *),
                void *data)
{
    const struct graph *graph = plan->graph;
    g_autoptr(GArray) nodes = ARRAY_OF(uint32_t);
    g_autoptr(GArray) refused = ARRAY_OF(struct candidate);
    g_autoptr(GArray) targets = ARRAY_OF(uint32_t);
    if (!plan->overlay)
        plan->overlay = overlay_new(graph->profile);
    struct loader loader = {plan,           plan->overlay,      prioritized,
                            .nodes = nodes, .refused = refused, .targets = targets};
    bool top_down = rules_flag(&plan->rules, P_TOP_DOWN);
    for (uint32_t m = 0; m < graph->program->module_count; m++) {
        struct span all = graph->program->modules[m].functions;
        overlay_reset(loader.overlay);
        for (uint32_t i = 0; i < (top_down ? graph->orders[m]->len : all.count); i++) {
            if (!start_function(&loader, top_down ? ELEMENTS(graph->orders[m], uint32_t)[i] : all.first + i))
                continue;
            inline_function(&loader, data);
            finish_function(&loader);
        }
    }
}
