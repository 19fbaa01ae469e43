/*
 * Writes a plan as a nested profile that LLVM's sample loader will follow. Each inlined instance becomes a
 * node with the pre-inliner's mark (ContextShouldBeInlined), and each context's samples are added to the node
 * of the instance that owns it. An instance with no context of its own takes a share of its function's
 * samples, as in inliner/plan/counts.c.
 */
#include "sim/export/plan_profile.h"

#include "callgraph/profile/copier.h"

#include <string.h>

/*
 * Locations for artificial records. No probe has ENTRY_HINT_LOCATION, and no line of a real function has
 * STEERING_LOCATION.
 */
#define ENTRY_HINT_LOCATION location_make(0, 0)
#define STEERING_LOCATION location_make(UINT16_MAX, 0)

/* Heavier than any real edge of the call graph, and far from overflow when LLVM adds edges up. */
#define STEERING_WEIGHT ((uint64_t)1 << 60)

struct draft {
    const struct plan *plan;
    const struct profile *source;
    struct copier *copier;
    struct profile_builder *builder; /* the copier's */
    uint32_t *nodes;   /* for each instance, its context in the builder; NONE until it is needed */
    uint64_t *entries; /* for each instance, the count of its first probe */
    double *lent;      /* for each function, the calls that borrow its root's samples */
    double *own_calls; /* for each function, the entries of the contexts that its root owns */
    bool *skipped;     /* for each context */
};

/*
 * Returns a function's name in the new profile. `name` is its name in the source profile, or NONE if it was
 * never sampled.
 */
static uint32_t code_name(const struct draft *draft, uint32_t name, const char *text, enum elision elision)
{
    if (name != NONE)
        return copier_name(draft->copier, name);
    size_t length = name_canonical_length(text, elision, draft->source->unique_names);
    return draft->source->hashed_names ? builder_hashed_name(draft->builder, name_guid(text, length))
                                       : builder_name(draft->builder, text, length);
}

static uint32_t add_node(const struct draft *draft, uint32_t parent, uint64_t location, uint32_t name)
{
    uint32_t node = builder_child(draft->builder, parent, location, name);
    struct context *context = builder_context(draft->builder, node);
    context->has_samples = true;
    if (parent != ROOT_CONTEXT) {
        context->attributes = CONTEXT_SHOULD_INLINE;
        builder_profile(draft->builder)->preinlined = true;
    }
    return node;
}

static uint32_t root_node(const struct draft *draft, uint32_t function)
{
    const struct function *facts = plan_facts(draft->plan, function);
    uint32_t name = draft->plan->graph->functions[function].own_name;
    if (draft->nodes[function] == NONE)
        draft->nodes[function] =
            add_node(draft, ROOT_CONTEXT, 0, code_name(draft, name, facts->name, facts->elision));
    return draft->nodes[function];
}

/* The node of an instance, or of code that its function's IR had inlined already. */
static uint32_t scope_node(const struct draft *draft, uint32_t instance, uint32_t scope)
{
    const struct graph *graph = draft->plan->graph;
    uint32_t function = draft->plan->instances[instance].function;
    uint32_t node = instance == function ? root_node(draft, function) : draft->nodes[instance];
    if (scope == NONE)
        return node;
    const struct scope *scopes = plan_facts(draft->plan, function)->scopes;
    g_autoptr(Uint32Array) inwards = array_new(Uint32Array);
    for (; scope != NONE; scope = scopes[scope].parent)
        array_push(inwards, scope);
    while (inwards->len) {
        scope = array_pop(inwards);
        uint32_t name = graph->scope_names[graph->functions[function].first_scope + scope];
        node = add_node(draft, node, graph_location(graph, &scopes[scope].place),
                        code_name(draft, name, scopes[scope].name, ELIDE_SELECTED));
    }
    return node;
}

bool plan_can_mark(const struct plan *plan, uint32_t site)
{
    return graph_counts_call(plan->graph, plan_call(plan, site));
}

static void add_instance(const struct draft *draft, uint32_t index)
{
    const struct plan *plan = draft->plan;
    const struct instance *instance = &plan->instances[index];
    const struct call *call = plan_call(plan, instance->site);
    const struct function *facts = plan_facts(plan, instance->function);
    uint32_t above = plan->sites[instance->site].instance;
    if (!plan_owns_profile(plan, instance->root) || !plan_can_mark(plan, instance->site) ||
        (above != instance->root && draft->nodes[above] == NONE))
        return;
    uint32_t name = plan->graph->functions[instance->function].callee_name;
    draft->nodes[index] =
        add_node(draft, scope_node(draft, above, call->scope), graph_location(plan->graph, &call->place),
                 code_name(draft, name, facts->name, ELIDE_SELECTED));
    if (draft->source->probe_based) {
        builder_context(draft->builder, draft->nodes[index])->checksum = facts->checksum;
        builder_context(draft->builder, root_node(draft, instance->root))->checksum =
            plan_facts(plan, instance->root)->checksum;
    }
}

static bool is_inlined(const struct plan *plan, uint32_t flow)
{
    return plan->links[flow].site != NONE && plan->sites[plan->links[flow].site].state == SITE_INLINED;
}

/* Calls that an instance takes with no context of their own, as from a flat profile. */
static double borrowed_calls(const struct plan *plan, uint32_t instance)
{
    const struct site *site = &plan->sites[plan->instances[instance].site];
    double calls = plan_borrowed(plan, plan->instances[instance].site);
    FOR_EACH_FLOW (f, plan, site)
        if (plan->graph->flows[f].child == NONE && plan->graph->flows[f].name != NONE)
            calls += plan->graph->flows[f].weight;
    return MAX(calls, 0);
}

static uint32_t lender_of(const struct plan *plan, uint32_t instance)
{
    uint32_t name = plan->graph->functions[plan->instances[instance].function].own_name;
    return name == NONE ? NONE : plan->graph->home[name];
}

static uint64_t scaled(uint64_t count, double share)
{
    return share == 1 ? count : count_from_real(round((double)count * share));
}

static uint64_t own_total(const struct profile *profile, const struct context *context)
{
    uint64_t total = context->total;
    for (uint32_t c = context->children.first; !profile->context_sensitive && c < span_end(context->children);
         c++)
        total -= MIN(total, profile->contexts[c].total);
    return total;
}

/* Copies the target counts of the calls that are not inlined. An inlined call has a node instead. */
static void add_targets(const struct draft *draft, uint32_t index, uint32_t node, double share)
{
    const struct graph *graph = draft->plan->graph;
    const struct profile *source = draft->source;
    for (uint32_t f = graph->context_flows[index].first; f < span_end(graph->context_flows[index]); f++) {
        const struct flow *flow = &graph->flows[f];
        bool in_scope = flow->child != NONE && draft->plan->owners[flow->child].scope != NONE;
        if (flow->name == NONE || in_scope || is_inlined(draft->plan, f))
            continue;
        uint64_t count = flow->child != NONE && !source->context_sensitive
                             ? source->contexts[flow->child].entry
                             : profile_target_count(
                                   source, profile_find_record(source, index, flow->location), flow->name);
        if (scaled(count, share))
            builder_count(draft->builder, node, flow->location, copier_name(draft->copier, flow->name),
                          scaled(count, share), 0);
    }
}

static void add_samples(const struct draft *draft, uint32_t index, uint32_t node, double share)
{
    const struct profile *source = draft->source;
    const struct context *context = &source->contexts[index];
    for (uint32_t r = context->records.first; r < span_end(context->records); r++)
        builder_count(draft->builder, node, source->records[r].location, NONE,
                      scaled(source->records[r].count, share), 0);
    add_targets(draft, index, node, share);
    struct context *into = builder_context(draft->builder, node);
    bool has_head = source->context_sensitive || context->parent == ROOT_CONTEXT;
    into->total = count_add(into->total, scaled(own_total(source, context), share));
    if (into->parent == ROOT_CONTEXT)
        into->head = count_add(into->head, scaled(has_head ? context->head : context->entry, share));
    into->checksum = context->checksum ? context->checksum : into->checksum;
}

static void add_to_instance(const struct draft *draft, uint32_t context, uint32_t instance, double share)
{
    const struct record *first = profile_find_record(draft->source, context, location_make(1, 0));
    add_samples(draft, context, scope_node(draft, instance, NONE), share);
    draft->entries[instance] = count_add(draft->entries[instance], first ? scaled(first->count, share) : 0);
}

static bool owned_by_root(const struct plan *plan, uint32_t context)
{
    return plan->owners[context].instance < plan->graph->program->function_count &&
           plan->owners[context].scope == NONE;
}

/* The part of a root's samples that this many calls take with them. */
static double share_of(const struct draft *draft, uint32_t function, double calls)
{
    return calls / MAX(MAX(draft->own_calls[function], draft->lent[function]), 1);
}

static void weigh_loans(const struct draft *draft)
{
    const struct plan *plan = draft->plan;
    for (uint32_t c = 1; c < draft->source->context_count; c++) {
        const struct context *context = &draft->source->contexts[c];
        /* A duplicate's samples, and those under it, are in its function's own profile already. */
        draft->skipped[c] = draft->skipped[context->parent] ||
                            (owned_by_root(plan, c) && context->parent != ROOT_CONTEXT &&
                             !draft->source->context_sensitive && context->attributes & CONTEXT_DUPLICATED);
        if (!draft->skipped[c] && owned_by_root(plan, c))
            draft->own_calls[plan->owners[c].instance] += (double)MAX(context->entry, context->head);
    }
    FOR_EACH_INLINED (i, plan)
        if (draft->nodes[i] != NONE && lender_of(plan, i) != NONE)
            draft->lent[lender_of(plan, i)] += borrowed_calls(plan, i);
}

static void add_context(const struct draft *draft, uint32_t index)
{
    const struct plan *plan = draft->plan;
    struct owner owner = plan->owners[index];
    const struct context *context = &draft->source->contexts[index];
    if (draft->skipped[index] || !context->has_samples)
        return;
    if (owned_by_root(plan, index))
        add_to_instance(draft, index, owner.instance,
                        1 - share_of(draft, owner.instance, draft->lent[owner.instance]));
    else if (owner.instance == NONE ||
             (plan->instances[owner.instance].site != NONE && draft->nodes[owner.instance] == NONE))
        add_samples(draft, index, add_node(draft, ROOT_CONTEXT, 0, copier_name(draft->copier, context->name)),
                    1);
    else if (owner.scope == NONE)
        add_to_instance(draft, index, owner.instance, 1);
    else
        add_samples(draft, index, scope_node(draft, owner.instance, owner.scope), 1);
}

static void add_loan(const struct draft *draft, uint32_t instance)
{
    const struct plan *plan = draft->plan;
    uint32_t lender = lender_of(plan, instance);
    double calls = borrowed_calls(plan, instance);
    if (lender == NONE || calls <= 0)
        return;
    struct span list = draft->source->names[plan->graph->functions[lender].own_name].contexts;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        uint32_t context = draft->source->contexts_by_name[i];
        if (!draft->skipped[context] && owned_by_root(plan, context) &&
            plan->owners[context].instance == lender)
            add_to_instance(draft, context, instance, share_of(draft, lender, calls));
    }
}

/*
 * Makes a promoted target look hot. LLVM promotes only hot targets, even if they are marked, and it judges
 * that by the target's first record.
 */
static void hint_promotion(const struct draft *draft, uint32_t instance)
{
    const struct plan *plan = draft->plan;
    const struct site *site = &plan->sites[plan->instances[instance].site];
    /* The margin is for LLVM's multiplying in single precision. */
    uint64_t needed =
        count_from_real(((double)plan->rules.hot_count + 1) * 100.01 / MAX(site->distribution_factor, 1));
    if (draft->source->probe_based && site->is_promotion && draft->entries[instance] < needed)
        builder_count(draft->builder, draft->nodes[instance], ENTRY_HINT_LOCATION, NONE, needed, 0);
}

/*
 * Adds a chain of very heavy calls that sets LLVM's order of functions. That works because LLVM orders a
 * cycle of the profile's call graph by its heaviest edges.
 */
static void steer_order(const struct draft *draft)
{
    const struct plan *plan = draft->plan;
    g_autoptr(Uint32Array) order = plan_visit_order(plan);
    g_autofree uint32_t *last = g_new0(uint32_t, plan->graph->program->module_count + 1);
    for (guint i = 0; i < order->len; i++) {
        uint32_t function = order->at[i], node = draft->nodes[function];
        uint32_t *before = &last[plan_facts(plan, function)->module];
        if (node == NONE)
            continue;
        if (*before != ROOT_CONTEXT)
            builder_count(draft->builder, *before, STEERING_LOCATION,
                          builder_context(draft->builder, node)->name, STEERING_WEIGHT, 0);
        *before = node;
    }
}

/*
 * Adds each inlinee's total to its parent's, and makes it at least 1, because LLVM skips a function or a
 * target whose total is 0.
 */
static void sum_totals(struct profile *profile)
{
    for (uint32_t c = profile->context_count - 1; c > 0; c--) {
        struct context *context = &profile->contexts[c], *parent = &profile->contexts[context->parent];
        if (context->parent == ROOT_CONTEXT)
            continue;
        context->total = MAX(context->total, 1);
        parent->total = count_add(parent->total, context->total);
    }
}

struct profile *plan_profile(const struct plan *plan, bool steer)
{
    const struct profile *source = plan->graph->profile;
    uint32_t functions = plan->graph->program->function_count;
    g_autofree uint32_t *nodes = g_new(uint32_t, plan->instance_count + 1);
    g_autofree uint64_t *entries = g_new0(uint64_t, plan->instance_count + 1);
    g_autofree double *lent = g_new0(double, functions + 1), *own_calls = g_new0(double, functions + 1);
    g_autofree bool *skipped = g_new0(bool, source->context_count);
    memset(nodes, 0xff, plan->instance_count * sizeof *nodes);
    struct copier copier = copier_start(source);
    const struct draft draft = {plan,    source, &copier,   copier.builder, nodes,
                                entries, lent,   own_calls, skipped};
    builder_profile(draft.builder)->context_sensitive = builder_profile(draft.builder)->preinlined = false;

    for (uint32_t i = functions; i < plan->instance_count; i++)
        add_instance(&draft, i);
    weigh_loans(&draft);
    for (uint32_t c = 1; c < source->context_count; c++)
        add_context(&draft, c);
    for (uint32_t i = functions; i < plan->instance_count; i++) {
        if (nodes[i] == NONE)
            continue;
        add_loan(&draft, i);
        hint_promotion(&draft, i);
    }
    if (steer)
        steer_order(&draft);
    struct profile *profile = copier_finish(&copier);
    sum_totals(profile);
    return profile;
}
