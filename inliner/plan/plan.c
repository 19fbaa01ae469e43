/* The shape of the plan: making it, inlining, promoting, and undoing those. */
#include "inliner/plan/parts.h"

#include <string.h>

void plan_resize(struct plan *plan, uint32_t sites, uint32_t instances)
{
    plan->sites = array_resize(&plan->work->sites, plan->site_count = sites)->at;
    plan->instances = array_resize(&plan->work->instances, plan->instance_count = instances)->at;
}

uint32_t plan_site_limit(const struct graph *graph)
{
    enum { FOR_ANY_PROGRAM = 1 << 24, FOR_EACH_CALL = 64 };
    uint64_t limit = FOR_ANY_PROGRAM + (uint64_t)graph->program->function_count;
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        limit += (uint64_t)graph->program->functions[f].call_count * FOR_EACH_CALL;
    return (uint32_t)MIN(limit, INT32_MAX);
}

static struct plan *allocate(const struct graph *graph, enum plan_scope scope)
{
    struct plan *plan = g_new0(struct plan, 1);
    plan->graph = graph;
    plan->scope = scope;
    plan->validity = ALWAYS_VALID;
    plan->step = graph->link_only ? AT_LINK : AT_COMPILE;
    plan->order = scope == PLAN_PROGRAM ? graph->program_order : NULL;
    plan->value_profiles = array_new(ValueProfileArray);
    plan->import_requests = array_new(ImportRequestArray);
    plan->vetoes = array_new(DirectiveArray);
    plan->work = g_new0(struct plan_work, 1);
    plan->work->site_limit = plan_site_limit(graph);
    plan->functions = g_new0(struct plan_function, graph->program->function_count + 1);
    plan->levels = g_new(uint8_t, graph->program->function_count + 1);
    memset(plan->levels, OPTIMIZE_UNSET, graph->program->function_count + 1);
    if (scope != PLAN_BUILD) {
        plan->owners = g_new(struct owner, graph->profile->context_count);
        plan->links = g_new(struct flow_link, graph->flow_count + 1);
    }
    plan->decisions = array_new(DecisionArray);
    plan->work->history = array_new(Uint32Array);
    plan->work->replaced = array_new(ReplacedArray);
    plan->work->dying = array_new(Uint32Array);
    plan->work->borrowed = array_new(DoubleArray);
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    void *arrays[] = {plan->decisions,      plan->work->history,   plan->work->dying, plan->work->replaced,
                      plan->value_profiles, plan->import_requests, plan->vetoes,      plan->work->borrowed};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_unref(arrays[i]);
    void *vectors[] = {&plan->work->sites,        &plan->work->instances,     &plan->work->moves,
                       &plan->work->walk,         &plan->work->thawing,       &plan->work->thawed,
                       &plan->work->ranges,       &plan->work->level_changes, &plan->work->dissolved,
                       &plan->work->closed_names, &plan->work->lendable};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
        array_clear(vectors[i]);
    if (plan->loader_memory)
        plan->free_loader_memory(plan->loader_memory);
    if (plan->scope != PLAN_BUILD)
        store_free(plan->work->store);
    g_free(plan->work->bodies);
    g_free(plan->work);
    g_free(plan->functions);
    g_free(plan->levels);
    g_free(plan->owners);
    g_free(plan->links);
    g_free(plan);
}

/* Adds an instance whose calls are all folded, until open_step() says otherwise. */
static uint32_t add_instance(struct plan *plan, struct instance instance)
{
    uint32_t index = plan->instance_count, calls = plan_facts(plan, instance.function)->call_count;
    instance.first_site = plan->site_count;
    instance.call_count = calls;
    plan_resize(plan, plan->site_count + calls, index + 1);
    plan->instances[index] = instance;
    for (uint32_t call = 0; call < calls; call++)
        start_site(&plan->sites[instance.first_site + call], index)->copy = call_folded(call);
    return index;
}

/*
 * Opens the site for one call of an instance, and returns it. `above` is the call at which the instance is
 * inlined, or NULL.
 */
static uint32_t open_step(struct plan *plan, uint32_t index, const struct step *step,
                          const struct call_copy *above)
{
    const struct instance *instance = &plan->instances[index];
    plan->sites[instance->first_site + step->call].copy =
        call_open(plan->graph, plan->scope, instance->function, step, above);
    return instance->first_site + step->call;
}

static void add_root(struct plan *plan, uint32_t id)
{
    const struct graph *graph = plan->graph;
    const struct function *function = plan_facts(plan, id);
    struct plan_function *state = &plan->functions[id];
    add_instance(plan, (struct instance){.root = id, .function = id, .site = NONE});
    state->instance = id;
    state->alias = NONE;
    state->linkage = (uint8_t)function->linkage;
    state->size = function->size;
    state->stack_bytes = function->stack_bytes;
    state->uses += graph->functions[id].refs;
    state->live = graph->functions[id].live;
    plan->size += state->live ? state->size : 0;
    for (uint32_t i = 0; i < function->call_count; i++) {
        uint32_t callee = plan->sites[open_step(plan, id, &function->body[i], NULL)].callee;
        if (callee == NONE)
            continue;
        plan->functions[callee].uses++;
        state->self_calls += callee == id;
        if (state->live && graph->functions[callee].definition != NONE)
            plan->functions[graph->functions[callee].definition].callers++;
    }
}

struct plan *plan_new(const struct graph *graph, enum plan_scope scope)
{
    struct plan *plan = allocate(graph, scope);
    plan_resize(plan, 0, 0);
    if (scope == PLAN_BUILD) {
        for (uint32_t f = 0; f < graph->program->function_count; f++)
            plan->functions[f].instance = plan->functions[f].alias = NONE;
        return plan;
    }
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        add_root(plan, f);
    plan->initial_size = plan->size;
    counts_start(plan);
    return plan;
}

struct plan *plan_new_for_module(struct tree_store *store, struct size_budget *budget)
{
    struct plan *plan = plan_new(store->graph, PLAN_BUILD);
    plan->work->store = store;
    plan->work->budget = budget;
    return plan;
}

void plan_clear(struct plan *plan)
{
    plan_resize(plan, 0, 0);
    plan->decisions->len = plan->value_profiles->len = plan->import_requests->len = 0;
    plan->work->history->len = plan->work->replaced->len = plan->work->borrowed->len = 0;
    plan->work->closed_names.len = 0;
    plan->calls_removed = 0;
    plan->annotated = false;
}

void plan_reset(struct plan *plan, const struct plan *blank)
{
    const struct graph *graph = plan->graph;
    plan_clear(plan);
    array_resize(plan->vetoes, 0);
    levels_roll_back(plan, 0);
    freeze_forget_all(plan);
    plan->overflowed = false;
    plan->validity = ALWAYS_VALID;
    plan_resize(plan, blank->site_count, blank->instance_count);
    memcpy(plan->sites, blank->sites, blank->site_count * sizeof *plan->sites);
    memcpy(plan->instances, blank->instances, blank->instance_count * sizeof *plan->instances);
    memcpy(plan->functions, blank->functions, graph->program->function_count * sizeof *plan->functions);
    memcpy(plan->owners, blank->owners, graph->profile->context_count * sizeof *plan->owners);
    memcpy(plan->links, blank->links, graph->flow_count * sizeof *plan->links);
    plan->size = plan->initial_size = blank->size;
    plan->calls = blank->calls;
    plan->calls_outside = blank->calls_outside;
}

struct plan *plan_clone(const struct plan *blank)
{
    struct plan *plan = allocate(blank->graph, blank->scope);
    plan_reset(plan, blank);
    return plan;
}

static void feed_calls(struct plan *plan, uint32_t index, bool inlined)
{
    const struct instance *instance = &plan->instances[plan->sites[index].instance];
    const struct variant *variant = instance->site == NONE ? NULL : plan->sites[instance->site].variant;
    struct feed_list feeds = call_feeds(plan_facts(plan, instance->function), variant);
    for (uint32_t i = 0; i < feeds.count; i++) {
        struct site *fed = &plan->sites[instance->first_site + feeds.all[i].call];
        if (instance->first_site + feeds.all[i].feeder == index && fed->state == SITE_OPEN)
            fed->variant = call_fed_variant(plan->graph, plan->scope, instance->function, variant,
                                            &feeds.all[i], inlined);
    }
}

/* Counts an inlining or a promotion in a function, or with -1 takes one back. */
static void count_change(struct plan *plan, uint32_t function, int change)
{
    plan->functions[function].changes += (uint32_t)change;
    plan->annotated = false;
    if (plan->work->bodies && plan->scope != PLAN_BUILD)
        plan->work->bodies[function].tree = NULL;
}

void plan_hang(struct plan *plan, uint32_t site, uint32_t index)
{
    struct instance *instance = &plan->instances[index];
    instance->first_depth = instance->depth;
    instance->inliner = BY_POLICY;
    instance->reason = REASON_CHOSEN;
    instance->step = (uint8_t)plan->step;
    plan->sites[site].inlined = index;
    feed_calls(plan, site, true);
    count_change(plan, instance->root, +1);
}

uint32_t plan_inline_original(struct plan *plan, uint32_t index)
{
    const struct call_copy call = plan->sites[index].copy;
    const struct instance *parent = &plan->instances[plan->sites[index].instance];
    uint32_t root = parent->root;
    plan->overflowed |= MAX(plan->site_count, plan->instance_count) > plan->work->site_limit;
    if (plan->overflowed)
        return NONE;
    uint32_t instance =
        add_instance(plan, (struct instance){root, call.callee, index, .depth = parent->depth + 1});
    for (uint32_t i = 0; i < call.variant->step_count; i++)
        sizes_count_call(plan, open_step(plan, instance, &call.variant->steps[i], &call), +1);
    plan_hang(plan, index, instance);
    counts_borrow(plan, instance);
    counts_set_state(plan, index, SITE_INLINED);
    sizes_grow(plan, root, call.variant->growth);
    sizes_count_call(plan, index, -1);
    counts_reroute(plan, index);
    plan->functions[root].stack_bytes += plan_facts(plan, call.callee)->stack_bytes;
    array_push(plan->work->history, index);
    return instance;
}

static void undo_inline(struct plan *plan, uint32_t index)
{
    uint32_t instance = plan->sites[index].inlined, root = plan_root(plan, index);
    uint32_t first = plan->instances[instance].first_site;
    plan->sites[index].inlined = NONE;
    counts_set_state(plan, index, SITE_OPEN);
    counts_reroute(plan, index);
    counts_repay(plan, instance);
    feed_calls(plan, index, false);
    sizes_count_call(plan, index, +1);
    sizes_grow(plan, root, -plan->sites[index].variant->growth);
    for (uint32_t site = first; site < plan->site_count; site++)
        if (plan->sites[site].state == SITE_OPEN)
            sizes_count_call(plan, site, -1);
    plan->functions[root].stack_bytes -= plan_facts(plan, plan->sites[index].callee)->stack_bytes;
    count_change(plan, root, -1);
    plan_resize(plan, first, instance);
}

uint32_t plan_promote(struct plan *plan, uint32_t index, uint32_t target)
{
    const struct site indirect = plan->sites[index];
    uint32_t direct = plan->site_count, last = index, root = plan_root(plan, index);
    plan_resize(plan, direct + 1, plan->instance_count);
    start_site(&plan->sites[direct], indirect.instance)->copy =
        call_promoted(plan->graph, &indirect.copy, target);
    while (plan->sites[last].promoted != NONE)
        last = plan->sites[last].promoted;
    plan->sites[last].promoted = direct;

    plan->functions[target].uses++; /* The guard uses the target's address. */
    count_change(plan, root, +1);
    sizes_grow(plan, root, promotion_growth(plan_call(plan, index), indirect.invoke));
    sizes_count_call(plan, direct, +1);
    counts_reroute(plan, index);
    array_push(plan->work->history, direct);
    return direct;
}

static void undo_promote(struct plan *plan, uint32_t direct)
{
    const struct site *site = &plan->sites[direct];
    uint32_t before = plan->instances[site->instance].first_site + site->call, root = plan_root(plan, direct);
    while (plan->sites[before].promoted != direct)
        before = plan->sites[before].promoted;
    plan->sites[before].promoted = NONE;
    counts_reroute(plan, direct);
    sizes_count_call(plan, direct, -1);
    sizes_grow(plan, root, -promotion_growth(plan_call(plan, direct), site->invoke));
    count_change(plan, root, -1);
    plan->functions[site->callee].uses--;
    plan_resize(plan, direct, plan->instance_count);
}

struct checkpoint plan_checkpoint(const struct plan *plan)
{
    return (struct checkpoint){plan->work->history->len, plan->decisions->len, plan->work->replaced->len,
                               plan->vetoes->len, plan->work->level_changes.len};
}

bool plan_changed_since(const struct plan *plan, struct checkpoint checkpoint)
{
    return plan->work->history->len > checkpoint.history;
}

/* The same steps in the same order give the same site numbers. */
void plan_repeat(const struct plan *from, struct plan *to)
{
    array_append(to->vetoes, from->vetoes->at, from->vetoes->len);
    levels_repeat(from, to);
    for (guint i = 0; i < from->work->history->len; i++) {
        uint32_t index = from->work->history->at[i];
        const struct site *site = &from->sites[index];
        if (index < to->site_count)
            plan_inline(to, index, BODY_ORIGINAL);
        else
            plan_promote(to, from->instances[site->instance].first_site + site->call, site->callee);
    }
}

void plan_rollback(struct plan *plan, struct checkpoint checkpoint)
{
    while (plan->work->replaced->len > checkpoint.replaced) {
        struct replaced replaced = array_pop(plan->work->replaced);
        plan->decisions->at[replaced.index] = replaced.decision;
    }
    while (plan->decisions->len > checkpoint.decisions) {
        struct decision undone = array_pop(plan->decisions);
        plan->sites[undone.site].decision = undone.earlier;
    }
    array_resize(plan->vetoes, checkpoint.vetoes);
    levels_roll_back(plan, checkpoint.levels);
    while (plan->work->history->len > checkpoint.history) {
        uint32_t site = array_pop(plan->work->history);
        if (plan->sites[site].state == SITE_INLINED)
            undo_inline(plan, site);
        else
            undo_promote(plan, site);
    }
}
