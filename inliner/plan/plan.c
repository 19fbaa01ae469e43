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
    plan->leeway[0] = plan->leeway[1] = ANY_LEEWAY;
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
    plan->owners = g_new(struct owner, graph->profile->context_count);
    plan->links = g_new(struct flow_link, graph->flow_count + 1);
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
    void *vectors[] = {&plan->work->sites,        &plan->work->instances, &plan->work->moves,
                       &plan->work->walk,         &plan->work->pairs,     &plan->work->ranges,
                       &plan->work->level_changes};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
        array_clear(vectors[i]);
    if (plan->loader_memory)
        plan->free_loader_memory(plan->loader_memory);
    g_free(plan->work);
    g_free(plan->functions);
    g_free(plan->levels);
    g_free(plan->owners);
    g_free(plan->links);
    g_free(plan);
}

static struct site folded_site(uint32_t instance, uint32_t call)
{
    return (struct site){.instance = instance,
                         .call = call,
                         .callee = NONE,
                         .inlined = NONE,
                         .promoted = NONE,
                         .flows = NONE,
                         .decision = NONE,
                         .targets = NONE,
                         .state = SITE_FOLDED};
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
        plan->sites[instance.first_site + call] = folded_site(index, call);
    return index;
}

uint32_t plan_symbol(const struct plan *plan, uint32_t root, uint32_t name)
{
    const struct graph *graph = plan->graph;
    if (plan->scope == PLAN_MODULES)
        return graph_symbol(graph, plan_facts(plan, root)->module, name);
    /* Of several statics of one name, a module means its own. */
    uint32_t own = graph_symbol(graph, plan_facts(plan, root)->module, name);
    bool local = own != NONE && plan_facts(plan, own)->linkage == LINKAGE_LOCAL;
    uint32_t found = local || graph->home[name] == NONE ? own : graph->home[name];
    return plan->scope == PLAN_BUILD && found != NONE ? graph->functions[found].body : found;
}

static uint32_t callee_in_scope(const struct plan *plan, uint32_t function, const struct step *step)
{
    const struct graph_function *callee = &plan->graph->functions[step->callee];
    if (plan->scope == PLAN_BUILD)
        return callee->body;
    if (plan->scope == PLAN_PROGRAM)
        return callee->aliased              ? step->callee
               : callee->definition == NONE ? callee->body
                                            : callee->definition;
    /* A variant names its callees as the module that it was priced for does. */
    const struct function *facts = plan_facts(plan, function);
    if (facts->body[step->call].callee != NONE)
        return facts->body[step->call].callee;
    if (plan_facts(plan, step->callee)->module == facts->module)
        return step->callee;
    return callee->own_name == NONE ? NONE : graph_symbol(plan->graph, facts->module, callee->own_name);
}

struct step plan_step(const struct plan *plan, uint32_t function, const struct step *step)
{
    struct step result = *step;
    if (step->callee == NONE || (plan->scope == PLAN_MODULES && plan->graph->program->module_count == 1))
        return result;
    result.callee = callee_in_scope(plan, function, step);
    if (result.callee == NONE || plan->graph->functions[step->callee].in_other_binary)
        result.variant = NONE;
    else if (result.callee != step->callee &&
             plan_facts(plan, result.callee)->owner != plan_facts(plan, step->callee)->owner)
        result.variant = 0;
    return result;
}

static struct site *open_step(struct plan *plan, uint32_t instance, const struct step *written)
{
    const struct step resolved = plan_step(plan, plan->instances[instance].function, written),
                      *step = &resolved;
    struct site *site = &plan->sites[plan->instances[instance].first_site + step->call];
    site->state = SITE_OPEN;
    site->callee = step->callee;
    site->variant = step_variant(plan->graph->program, step);
    const struct call *call = &plan_facts(plan, plan->instances[instance].function)->calls[step->call];
    site->distribution_factor = (uint8_t)call->distribution_factor;
    site->trivial = call->trivial;
    site->dropped = call->dropped;
    site->aliased = written->callee != NONE && plan->graph->functions[written->callee].aliased;
    site->invoke = step->invoke;
    site->dead_end = step->dead_end;
    return site;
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
        uint32_t callee = open_step(plan, id, &function->body[i])->callee;
        if (callee == NONE)
            continue;
        plan->functions[callee].uses++;
        state->self_calls += callee == id;
        if (state->live && graph->functions[callee].definition != NONE)
            plan->functions[graph->functions[callee].definition].callers++;
    }
}

uint32_t plan_add_root(struct plan *plan, uint32_t id)
{
    const struct function *function = plan_facts(plan, id);
    uint32_t root = add_instance(plan, (struct instance){.root = id, .function = id, .site = NONE});
    struct plan_function *state = &plan->functions[id];
    *state = (struct plan_function){.size = function->simplified_size,
                                    .stack_bytes = function->simplified_stack_bytes,
                                    .instance = root,
                                    .alias = NONE,
                                    .takes_addresses = function->ref_count};
    for (uint32_t i = 0; i < function->call_count; i++)
        state->self_calls += open_step(plan, root, &function->body[i])->callee == id;
    return root;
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

void plan_clear(struct plan *plan)
{
    plan_resize(plan, 0, 0);
    plan->decisions->len = plan->value_profiles->len = plan->import_requests->len = 0;
    plan->work->history->len = plan->work->replaced->len = plan->work->borrowed->len = 0;
    plan->calls_removed = 0;
    plan->overflowed = plan->annotated = false;
    plan->leeway[0] = plan->leeway[1] = ANY_LEEWAY;
}

void plan_reset(struct plan *plan, const struct plan *blank)
{
    const struct graph *graph = plan->graph;
    plan_clear(plan);
    array_resize(plan->vetoes, 0);
    levels_roll_back(plan, 0);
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

static void open_steps(struct plan *plan, uint32_t instance, const struct site *above)
{
    const struct variant *variant = above->variant;
    for (uint32_t i = 0; i < variant->step_count; i++) {
        struct site *site = open_step(plan, instance, &variant->steps[i]);
        site->dead_end |= above->dead_end && variant->steps[i].block == variant->exit_block;
        if (above->distribution_factor < 100)
            site->distribution_factor = (uint8_t)((float)site->distribution_factor / 100 *
                                                  ((float)above->distribution_factor / 100) * 100);
        sizes_count_call(plan, (uint32_t)(site - plan->sites), +1);
    }
}

/* The result of an inlined call may be a constant, which changes the calls that it is passed to. */
static void feed_calls(struct plan *plan, uint32_t index, bool inlined)
{
    const struct instance *instance = &plan->instances[plan->sites[index].instance];
    const struct function *function = plan_facts(plan, instance->function);
    const struct variant *variant = instance->site == NONE ? NULL : plan->sites[instance->site].variant;
    struct feed_list feeds = !variant || variant->whole ? function->feeds : variant->feeds;
    for (uint32_t i = 0; i < feeds.count; i++) {
        const struct feed *feed = &feeds.all[i];
        struct site *fed = &plan->sites[instance->first_site + feed->call];
        if (instance->first_site + feed->feeder != index || fed->state != SITE_OPEN)
            continue;
        struct step step = *variant_step(function, variant, feed->call);
        step.variant = inlined ? feed->variant : step.variant;
        step = plan_step(plan, instance->function, &step);
        fed->variant = step_variant(plan->graph->program, &step);
    }
}

uint32_t plan_inline_original(struct plan *plan, uint32_t index)
{
    const struct site site = plan->sites[index];
    const struct instance *parent = &plan->instances[site.instance];
    uint32_t root = parent->root;
    plan->overflowed |= MAX(plan->site_count, plan->instance_count) > plan->work->site_limit;
    if (plan->overflowed)
        return NONE;
    uint32_t instance =
        add_instance(plan, (struct instance){root, site.callee, index, .depth = parent->depth + 1,
                                             .first_depth = parent->depth + 1, .inliner = BY_POLICY,
                                             .reason = REASON_CHOSEN, .step = (uint8_t)plan->step});
    open_steps(plan, instance, &site);
    plan->sites[index].inlined = instance;
    feed_calls(plan, index, true);
    plan->functions[root].changes++;
    plan->annotated = false;
    if (plan->scope == PLAN_BUILD) {
        /* A build has no contexts to move, and takes nothing back. */
        plan->sites[index].state = SITE_INLINED;
        plan->functions[root].takes_addresses |= plan_facts(plan, site.callee)->ref_count > 0;
        sizes_grow(plan, root, site_growth(plan, &site, site.variant));
        sizes_count_call(plan, index, -1);
        plan->functions[root].stack_bytes +=
            site.trivial ? 0 : plan_facts(plan, site.callee)->simplified_stack_bytes;
        return instance;
    }
    counts_borrow(plan, instance);
    counts_set_state(plan, index, SITE_INLINED);
    sizes_grow(plan, root, site.variant->growth);
    sizes_count_call(plan, index, -1);
    counts_reroute(plan, index);
    plan->functions[root].stack_bytes += plan_facts(plan, site.callee)->stack_bytes;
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
    plan->functions[root].changes--;
    plan_resize(plan, first, instance);
}

uint32_t plan_promote(struct plan *plan, uint32_t index, uint32_t target)
{
    const struct function *callee = plan_facts(plan, target);
    const struct site indirect = plan->sites[index];
    uint32_t direct = plan->site_count, last = index, root = plan_root(plan, index);
    plan_resize(plan, direct + 1, plan->instance_count);
    struct site *site = &plan->sites[direct];
    *site = folded_site(indirect.instance, indirect.call);
    site->state = SITE_OPEN;
    site->callee = target;
    site->variant = &callee->variants[indirect.invoke ? callee->invoked : 0];
    site->distribution_factor = indirect.distribution_factor;
    site->invoke = indirect.invoke;
    site->is_promotion = true;
    plan->annotated = false;
    while (plan->sites[last].promoted != NONE)
        last = plan->sites[last].promoted;
    plan->sites[last].promoted = direct;

    plan->functions[target].uses++; /* The guard compares with its address. */
    plan->functions[root].changes++;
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
    plan->functions[root].changes--;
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
        plan->annotated = false;
        uint32_t site = array_pop(plan->work->history);
        if (plan->sites[site].state == SITE_INLINED)
            undo_inline(plan, site);
        else
            undo_promote(plan, site);
    }
}
