/* Follows SampleProfileLoader, LLVM 19. */
#include "inliner/loader/loader.h"

#include "inliner/loader/traces.h"

uint32_t loader_scope_context(struct loader *loader, uint32_t node, uint32_t function, uint32_t scope)
{
    const struct graph *graph = loader->plan->graph;
    const struct scope *scopes = graph->program->functions[function].scopes;
    /*
     * A scope links only to its parent, but contexts must be followed from the outermost inwards. Scopes are
     * shallow, so searching again at each level is cheap.
     */
    for (uint32_t reached = NONE; reached != scope && node != NONE;) {
        uint32_t next = scope;
        while (scopes[next].parent != reached)
            next = scopes[next].parent;
        node = tracker_child(loader->tracker, node, graph_context_location(graph, &scopes[next].place),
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
    uint32_t node = plan->instances[instance].context;
    /* LLVM looks up a call that has no probe only in a context-sensitive profile. */
    bool sought =
        plan->graph->profile->context_sensitive ? call->placed : graph_counts_call(plan->graph, call);
    return sought ? loader_scope_context(loader, node, plan->instances[instance].function, call->scope)
                  : NONE;
}

static uint64_t location_of(const struct loader *loader, uint32_t site)
{
    return graph_context_location(loader->plan->graph, &plan_call(loader->plan, site)->place);
}

static uint32_t callee_context(struct loader *loader, uint32_t site)
{
    uint32_t name = loader->plan->graph->functions[loader->plan->sites[site].callee].callee_name;
    return tracker_child(loader->tracker, caller_context(loader, site), location_of(loader, site), name);
}

static uint32_t find_targets(struct loader *loader, uint32_t site)
{
    uint32_t caller = caller_context(loader, site);
    array_resize(loader->targets, 0);
    if (caller != NONE)
        tracker_children_at(loader->tracker, caller, location_of(loader, site), loader->targets);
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
        uint32_t node = loader->targets->at[i];
        struct samples samples = tracker_samples(loader->tracker, node);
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
    /* LLVM looks a context up by the name in the call, so it finds none for a call through an alias. */
    uint32_t node = loader->plan->sites[site].aliased ? NONE : callee_context(loader, site);
    return node != NONE && tracker_samples(loader->tracker, node).present ? node : NONE;
}

static int target_order(const void *left, const void *right, void *data)
{
    struct loader *loader = data;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct name *names = loader->plan->graph->profile->names;
    int order = COMPARE(tracker_entry(loader->tracker, b), tracker_entry(loader->tracker, a));
    return order ? order
                 : COMPARE(names[tracker_samples(loader->tracker, a).name].guid,
                           names[tracker_samples(loader->tracker, b).name].guid);
}

uint64_t loader_targets(struct loader *loader, uint32_t site)
{
    uint32_t caller = find_targets(loader, site);
    bool nested = caller != NONE && !loader->plan->graph->profile->context_sensitive;
    uint64_t sum =
        nested ? tracker_target_count(loader->tracker, caller, location_of(loader, site), NONE) : 0;
    for (guint i = 0; i < loader->targets->len; i++)
        sum = count_add(sum, tracker_entry(loader->tracker, loader->targets->at[i]));
    array_sort_with_data(loader->targets, target_order, loader);
    return sum;
}

static uint32_t target_of(const struct loader *loader, uint32_t node)
{
    return plan_symbol(loader->plan, loader->function, tracker_samples(loader->tracker, node).name);
}

static struct decision decision_for(const struct loader *loader, struct candidate candidate,
                                    enum reason reason)
{
    struct decision decision = plan_decision(loader->plan, candidate.site, reason);
    if (decision.callee == NONE && candidate.node != NONE)
        decision.callee = target_of(loader, candidate.node);
    if (candidate.node != NONE)
        decision.count = candidate.count;
    decision.size = loader_size(loader);
    decision.limit = loader->limit;
    return decision;
}

void loader_refuse(struct loader *loader, struct candidate candidate, enum reason reason)
{
    if (!loader->plan->muted)
        plan_record(loader->plan, decision_for(loader, candidate, reason));
}

struct price loader_price(struct loader *loader, uint32_t site)
{
    loader_trace_callee(loader, loader->plan->sites[site].callee);
    return plan_price(loader->plan, site, BODY_CURRENT);
}

/*
 * Whether a call would have the same fate if it were hot as if it were cold. Its count then need not be
 * compared, so the plan stays valid for more hot counts.
 */
static bool fate_is_certain(struct plan *plan, struct price price, bool marked)
{
    if (price.verdict == VERDICT_NEVER || rules_flag(&plan->rules, P_DISABLE_INLINING))
        return true;
    if (!rules_flag(&plan->rules, P_INLINE_SIZE))
        return false;
    struct validity validity = plan->validity;
    if (price.verdict != VERDICT_ALWAYS && !marked &&
        cost_is_under(&validity, &plan->rules, price.cost, true) !=
            cost_is_under(&validity, &plan->rules, price.cost, false))
        return false;
    plan->validity = validity;
    return true;
}

/* Fills in the decision's cost, threshold and reason, and returns whether to inline. */
static bool judge(struct loader *loader, struct candidate candidate, struct decision *decision)
{
    const struct rules *rules = &loader->plan->rules;
    struct price price = loader_price(loader, candidate.site);
    bool marked = rules_flag(rules, P_USE_PREINLINER) && candidate.node != NONE &&
                  tracker_samples(loader->tracker, candidate.node).marked;
    bool hot = !loader->prioritized ||
               (loader->plan->muted && fate_is_certain(loader->plan, price, marked)) ||
               count_is_over_hot(&loader->plan->validity, rules, candidate.count);
    decision->cost = price.cost;
    decision->cause = price.cause;
    decision->threshold = rules_integer(rules, hot ? P_HOT_THRESHOLD : P_COLD_THRESHOLD);
    if (rules_flag(rules, P_DISABLE_INLINING))
        decision->reason = REASON_DISABLED;
    else if (price.verdict == VERDICT_NEVER)
        decision->reason = price.reason;
    else if (!hot && !rules_flag(rules, P_INLINE_SIZE))
        decision->reason = REASON_COLD;
    else if (price.verdict == VERDICT_ALWAYS || marked)
        decision->reason = price.verdict == VERDICT_ALWAYS ? REASON_ALWAYS : REASON_MARKED;
    else if (!cost_is_under(&loader->plan->validity, rules, price.cost, hot))
        decision->reason = REASON_TOO_COSTLY;
    else if (!hot)
        decision->reason = price.last_call ? REASON_LAST_CALL : REASON_CHEAP;
    return reason_inlines(decision->reason);
}

/*
 * Returns the location at which LLVM looks for the context of code that it has inlined at a call. With a
 * flow-sensitive profile, LLVM does not decode the call's discriminator, even if the module uses the ordinary
 * encoding. So this encodes it again.
 */
static uint64_t frame_location(const struct loader *loader, uint32_t site)
{
    enum { SHORT_FORM = 0x1f, LONG_MARK = 0x20 };
    const struct plan *plan = loader->plan;
    const struct profile *profile = plan->graph->profile;
    uint64_t location = location_of(loader, site);
    if (!profile->fs_discriminators || profile->context_sensitive ||
        plan->graph->program->modules[plan_facts(plan, loader->function)->module].fs_discriminators !=
            KNOWN_NO)
        return location;
    uint32_t base = location_discriminator(location), low = base & SHORT_FORM;
    return location_make(location_offset(location),
                         (base == low ? low : ((base - low) << 1) | LONG_MARK | low) << 1);
}

/* Finds an instance's context, and marks it as inlined so that it is not merged into a base profile. */
static void find_context(struct loader *loader, uint32_t instance)
{
    uint32_t site = loader->plan->instances[instance].site, node = callee_context(loader, site);
    const struct graph_function *callee = &loader->plan->graph->functions[loader->plan->sites[site].callee];
    uint64_t location = frame_location(loader, site);
    loader->plan->instances[instance].context =
        callee->frame_name == callee->callee_name && location == location_of(loader, site)
            ? node
            : tracker_child(loader->tracker, caller_context(loader, site), location, callee->frame_name);
    if (node != NONE && tracker_samples(loader->tracker, node).present)
        tracker_mark_inlined(loader->tracker, node);
}

/* Of a closed copy, only stops_flow() asks for the context, and only if the copy has branches. */
static bool needs_context(const struct plan *plan, uint32_t instance)
{
    return !plan->instances[instance].closed || !plan_call_above(plan, instance)->variant->single_block;
}

static void adopt_instances(struct loader *loader)
{
    for (; loader->first_new < loader->plan->instance_count; loader->first_new++) {
        if (!needs_context(loader->plan, loader->first_new))
            continue;
        find_context(loader, loader->first_new);
        array_push(loader->instances, loader->first_new);
    }
}

/*
 * From LLVM 23 on, pseudo probes count towards a function's size. The facts give only the probes of a whole
 * function, so this estimates those in `size` instructions of its code by taking them to be evenly spread.
 */
static double counted_probes(const struct plan *plan, uint32_t function, int64_t size)
{
    const struct function *facts = plan_facts(plan, function);
    if (plan->rules.build.release < 23 || !plan->graph->program->modules[facts->module].probes)
        return 0;
    return (double)MAX(size, 0) * facts->location_count / MAX(facts->size, 1);
}

uint32_t loader_inline(struct loader *loader, struct candidate candidate, enum reason reason)
{
    struct decision decision = decision_for(loader, candidate, reason);
    if (!loader->plan->sites[candidate.site].variant)
        loader_request_imports(loader, candidate.node);
    if (!judge(loader, candidate, &decision)) {
        plan_record(loader->plan, decision);
        return NONE;
    }
    const struct plan_function *caller = &loader->plan->functions[loader->function];
    int64_t before = caller->size;
    loader_trace_inlining(loader, candidate.site);
    uint32_t instance = plan_take(loader->plan, decision, BODY_CURRENT);
    if (instance != NONE)
        loader->probes += counted_probes(loader->plan, loader->plan->instances[instance].function,
                                         caller->size - before + CALL_AND_RETURN);
    adopt_instances(loader);
    return instance;
}

uint32_t loader_promote(struct loader *loader, struct candidate candidate, uint64_t all_targets)
{
    struct plan *plan = loader->plan;
    uint32_t target = target_of(loader, candidate.node), indirect = candidate.site;
    enum reason reason = REASON_DISABLED;
    loader_request_imports(loader, candidate.node);
    loader_trace_callee(loader, target);
    if (rules_flag(&plan->rules, P_DISABLE_INLINING) || !plan_can_promote(plan, indirect, target, &reason)) {
        loader_refuse(loader, candidate, reason);
        return NONE;
    }
    struct checkpoint checkpoint = plan_checkpoint(plan);
    uint32_t direct = plan_promote(plan, indirect, target);
    if (plan_over_budget(plan, 0)) {
        plan_rollback(plan, checkpoint);
        loader_refuse(loader, candidate, REASON_BUDGET);
        return NONE;
    }
    loader_trace_promotion(loader, indirect, target);
    uint32_t instance =
        loader_inline(loader, (struct candidate){direct, candidate.node, candidate.count}, REASON_HOT);
    if (instance == NONE && all_targets && plan_call(plan, direct)->place.probe)
        plan->sites[direct].distribution_factor =
            (uint8_t)MIN((float)candidate.count / (float)all_targets * 100, 100);
    return instance;
}

static void merge_refused(struct loader *loader)
{
    const struct plan *plan = loader->plan;
    for (guint i = 0; i < loader->refused->len; i++) {
        struct candidate candidate = loader->refused->at[i];
        const struct site *site = &plan->sites[candidate.site];
        loader_trace_callee(loader, site->callee);
        uint32_t name = site->variant && plan->functions[site->callee].instance != NONE
                            ? plan->graph->functions[site->callee].own_name
                            : NONE;
        if (site->state == SITE_OPEN && name != NONE)
            tracker_merge_inlinee(loader->tracker, candidate.node, name);
    }
}

static bool find_base(struct loader *loader, uint32_t function)
{
    const struct plan *plan = loader->plan;
    uint32_t name = plan->graph->functions[function].own_name;
    const struct function *facts = plan_facts(plan, function);
    if (name == NONE || !function_defined(facts) || plan->functions[function].alias != NONE ||
        facts->flags & FUNCTION_NO_PROFILE)
        return false;
    /*
     * LLVM 19 gives a renamed function its old samples only where it was inlined. LLVM 20 does the same with
     * an extbinary profile, because it reads only the names that the module has.
     */
    uint32_t since = plan->graph->profile->format == PROFILE_EXTBINARY ? 21 : 20;
    if (plan->graph->functions[function].renamed && plan->rules.build.release < since)
        return false;
    loader->function = function;
    loader->base = tracker_base(loader->tracker, name);
    loader->limit = NO_FIGURE;
    return loader->base != NONE && tracker_samples(loader->tracker, loader->base).total &&
           plan_can_change(plan, function);
}

static void start_function(struct loader *loader)
{
    const struct plan *plan = loader->plan;
    uint32_t function = loader->function;
    loader->probes = counted_probes(plan, function, plan->functions[function].size);
    loader->first_new = plan->instance_count;
    array_resize(loader->refused, 0);
    plan->instances[loader_root(loader)].context = loader->base;
    plan_list_instances(plan, loader_root(loader), array_resize(loader->instances, 0));
    uint32_t *instances = loader->instances->at, kept = 1;
    for (guint i = 1; i < loader->instances->len; i++) {
        if (!needs_context(plan, instances[i]))
            continue;
        find_context(loader, instances[i]);
        instances[kept++] = instances[i];
    }
    loader->instances->len = kept;
}

static void finish_function(struct loader *loader)
{
    const struct plan *plan = loader->plan;
    loader_annotate(loader);
    if (!plan->graph->profile->context_sensitive && rules_flag(&plan->rules, P_MERGE_INLINEE))
        merge_refused(loader);
    /* The contexts of code that was already inlined in the imported IR must not be merged away either. */
    for (guint i = 0; i < loader->instances->len; i++) {
        const struct instance *instance = &plan->instances[loader->instances->at[i]];
        uint32_t function = instance->function, outer = instance->context;
        for (uint32_t scope = 0; scope < plan_facts(plan, function)->scope_count; scope++) {
            uint32_t node = loader_scope_context(loader, outer, function, scope);
            if (node != NONE)
                tracker_mark_inlined(loader->tracker, node);
        }
    }
}

/* What a plan keeps for the loader from run to run. */
struct loader_memory {
    struct context_tracker *tracker;
    struct loader_traces *traces; /* may be NULL */
};

static void free_memory(void *data)
{
    struct loader_memory *memory = data;
    tracker_free(memory->tracker);
    loader_traces_free(memory->traces);
    g_free(memory);
}

/* A limit on the whole program's size, or on frames, would make each function depend on all the others. */
static void take_memory(struct loader *loader)
{
    struct plan *plan = loader->plan;
    struct loader_memory *memory = plan->loader_memory;
    bool traces = plan->muted && plan->scope != PLAN_PROGRAM && isinf(plan->rules.values[P_MAX_BLOAT]) &&
                  isinf(plan->rules.values[P_MAX_FRAME]);
    if (!memory) {
        plan->loader_memory = memory = g_new0(struct loader_memory, 1);
        plan->free_loader_memory = free_memory;
        memory->tracker = tracker_new(plan->graph->profile);
    }
    if (traces && !memory->traces)
        memory->traces = loader_traces_new(plan);
    loader->tracker = memory->tracker;
    loader->traces = traces ? memory->traces : NULL;
    if (traces)
        loader_traces_start(loader);
}

/*
 * A policy's run that records its decisions is seldom repeated, so the rest of the build gets the memory. A
 * link's plan keeps it for the next module.
 */
static void release_memory(struct plan *plan)
{
    const struct loader_memory *memory = plan->loader_memory;
    if (!plan->host && !plan->muted && !memory->traces)
        free_memory(g_steal_pointer(&plan->loader_memory));
}

static void run_function(struct loader *loader, uint32_t function,
                         void (*inline_function)(struct loader *, void *), void *data)
{
    if (!find_base(loader, function) || (loader->traces && loader_replay(loader)))
        return;
    const struct plan_host *host = loader->plan->host;
    if (host)
        host->open(host->data, function);
    if (loader->traces)
        loader_start_trace(loader);
    start_function(loader);
    inline_function(loader, data);
    finish_function(loader);
    if (loader->traces)
        loader_finish_trace(loader);
    else if (host)
        host->close(host->data, function);
}

void loader_run(struct plan *plan, bool prioritized, void (*inline_function)(struct loader *, void *),
                void *data)
{
    const struct graph *graph = plan->graph;
    g_autoptr(Uint32Array) instances = array_new(Uint32Array);
    g_autoptr(CandidateArray) refused = array_new(CandidateArray);
    g_autoptr(Uint32Array) targets = array_new(Uint32Array);
    g_autoptr(Uint64Array) counts = array_new(Uint64Array);
    g_autoptr(Uint32Array) pending = array_new(Uint32Array);
    g_autoptr(CallTargetArray) call_targets = array_new(CallTargetArray);
    g_autoptr(GPtrArray) flows = g_ptr_array_new();
    struct loader loader = {.plan = plan,
                            .prioritized = prioritized,
                            .instances = instances,
                            .refused = refused,
                            .targets = targets,
                            .counts = counts,
                            .pending = pending,
                            .call_targets = call_targets,
                            .flows = flows};
    take_memory(&loader);
    bool pooled = rules_flag(&plan->rules, P_TOP_DOWN) && !rules_flag(&plan->rules, P_USE_PREINLINER);
    for (uint32_t m = 0; m < (plan->order ? 1 : graph->program->module_count); m++) {
        const Uint32Array *order = plan->order ? plan->order : graph->orders[m];
        struct span all = graph->program->modules[m].functions;
        if (loader.traces && loader_replay_module(&loader, m))
            continue;
        tracker_reset(loader.tracker, pooled ? graph->pools : NULL);
        if (plan->order || rules_flag(&plan->rules, P_TOP_DOWN))
            for (guint i = 0; i < order->len; i++)
                run_function(&loader, order->at[i], inline_function, data);
        else
            for (uint32_t f = all.first; f < span_end(all) && graph_simulates(graph, m); f++)
                run_function(&loader, f, inline_function, data);
    }
    plan->annotated = true;
    release_memory(plan);
}
