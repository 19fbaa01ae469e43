/* The shape of the plan: making it, inlining, promoting, and undoing those. */
#include "inliner/loader/context_tracker.h"
#include "inliner/plan/parts.h"

#include <string.h>

static void resize(struct plan *plan, uint32_t sites, uint32_t instances)
{
    plan->sites = ELEMENTS(g_array_set_size(plan->site_store, plan->site_count = sites), struct site);
    plan->instances =
        ELEMENTS(g_array_set_size(plan->instance_store, plan->instance_count = instances), struct instance);
}

static struct plan *allocate(const struct graph *graph)
{
    struct plan *plan = g_new0(struct plan, 1);
    plan->graph = graph;
    plan->functions = g_new0(struct plan_function, graph->program->function_count + 1);
    plan->owners = g_new(struct owner, graph->profile->context_count);
    plan->links = g_new(struct flow_link, graph->flow_count + 1);
    plan->decisions = ARRAY_OF(struct decision);
    plan->site_store = g_array_sized_new(FALSE, FALSE, sizeof(struct site), 1);
    plan->instance_store = g_array_sized_new(FALSE, FALSE, sizeof(struct instance), 1);
    plan->history = ARRAY_OF(uint32_t);
    plan->moves = ARRAY_OF(struct move);
    plan->walk = ARRAY_OF(struct walk_frame);
    plan->pairs = ARRAY_OF(struct pair);
    plan->ranges = ARRAY_OF(struct span);
    plan->dying = ARRAY_OF(uint32_t);
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    GArray *arrays[] = {plan->decisions, plan->site_store, plan->instance_store, plan->history, plan->moves,
                        plan->walk,      plan->pairs,      plan->ranges,         plan->dying};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_clear_pointer(&plan->overlay, overlay_free);
    g_free(plan->functions);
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
                         .state = SITE_FOLDED};
}

/* Adds an instance whose calls are all folded, until open_step() says otherwise. */
static uint32_t add_instance(struct plan *plan, struct instance instance)
{
    uint32_t index = plan->instance_count, calls = plan_facts(plan, instance.function)->call_count;
    instance.first_site = plan->site_count;
    resize(plan, plan->site_count + calls, index + 1);
    plan->instances[index] = instance;
    for (uint32_t call = 0; call < calls; call++)
        plan->sites[instance.first_site + call] = folded_site(index, call);
    return index;
}

static struct site *open_step(struct plan *plan, uint32_t instance, const struct step *step)
{
    struct site *site = &plan->sites[plan->instances[instance].first_site + step->call];
    site->state = SITE_OPEN;
    site->callee = step->callee;
    site->variant = step_variant(plan->graph->program, step);
    const struct call *call = &plan_facts(plan, plan->instances[instance].function)->calls[step->call];
    site->factor = (uint8_t)call->factor;
    site->folded = call->folded;
    site->rare = call->rare;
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

struct plan *plan_new(const struct graph *graph)
{
    struct plan *plan = allocate(graph);
    resize(plan, 0, 0);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        add_root(plan, f);
    plan->initial_size = plan->size;
    counts_start(plan);
    return plan;
}

void plan_reset(struct plan *plan, const struct plan *blank)
{
    const struct graph *graph = plan->graph;
    resize(plan, blank->site_count, blank->instance_count);
    memcpy(plan->sites, blank->sites, blank->site_count * sizeof *plan->sites);
    memcpy(plan->instances, blank->instances, blank->instance_count * sizeof *plan->instances);
    memcpy(plan->functions, blank->functions, graph->program->function_count * sizeof *plan->functions);
    memcpy(plan->owners, blank->owners, graph->profile->context_count * sizeof *plan->owners);
    memcpy(plan->links, blank->links, graph->flow_count * sizeof *plan->links);
    g_array_set_size(plan->decisions, 0);
    g_array_set_size(plan->history, 0);
    plan->size = plan->initial_size = blank->size;
    plan->calls = blank->calls;
    plan->calls_outside = blank->calls_outside;
    plan->calls_removed = 0;
    plan->overflowed = false;
}

struct plan *plan_clone(const struct plan *blank)
{
    struct plan *plan = allocate(blank->graph);
    plan_reset(plan, blank);
    return plan;
}

static void open_steps(struct plan *plan, uint32_t instance, const struct site *above)
{
    const struct variant *variant = above->variant;
    for (uint32_t i = 0; i < variant->step_count; i++) {
        struct site *site = open_step(plan, instance, &variant->steps[i]);
        site->dead_end |= above->dead_end && variant->steps[i].block == variant->exit_block;
        if (above->factor < 100)
            site->factor = (uint8_t)((float)site->factor / 100 * ((float)above->factor / 100) * 100);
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
        fed->variant =
            &plan_facts(plan, fed->callee)
                 ->variants[inlined ? feed->variant : variant_step(function, variant, feed->call)->variant];
    }
}

static uint32_t inline_original(struct plan *plan, uint32_t index)
{
    const struct site site = plan->sites[index];
    const struct instance *parent = &plan->instances[site.instance];
    uint32_t root = parent->root;
    plan->overflowed |= plan->site_count > PLAN_SITE_LIMIT || plan->instance_count > PLAN_SITE_LIMIT;
    if (plan->overflowed)
        return NONE;
    uint32_t instance =
        add_instance(plan, (struct instance){root, site.callee, index, .depth = parent->depth + 1});
    open_steps(plan, instance, &site);
    plan->sites[index].inlined = instance;
    feed_calls(plan, index, true);
    counts_borrow(plan, instance);
    counts_set_state(plan, index, SITE_INLINED);
    sizes_grow(plan, root, site.variant->growth);
    sizes_count_call(plan, index, -1);
    counts_reroute(plan, index);
    plan->functions[root].stack_bytes += plan_facts(plan, site.callee)->stack_bytes;
    plan->functions[root].changes++;
    g_array_append_val(plan->history, index);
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
    resize(plan, first, instance);
}

uint32_t plan_promote(struct plan *plan, uint32_t index, uint32_t target)
{
    const struct function *callee = plan_facts(plan, target);
    const struct site indirect = plan->sites[index];
    uint32_t direct = plan->site_count, last = index, root = plan_root(plan, index);
    resize(plan, direct + 1, plan->instance_count);
    struct site *site = &plan->sites[direct];
    *site = folded_site(indirect.instance, indirect.call);
    site->state = SITE_OPEN;
    site->callee = target;
    site->variant = &callee->variants[indirect.invoke ? callee->invoked : 0];
    site->factor = indirect.factor;
    site->invoke = indirect.invoke;
    site->is_promotion = true;
    while (plan->sites[last].promoted != NONE)
        last = plan->sites[last].promoted;
    plan->sites[last].promoted = direct;

    plan->functions[target].uses++; /* The guard compares with its address. */
    plan->functions[root].changes++;
    sizes_grow(plan, root, promotion_growth(plan_call(plan, index), indirect.invoke));
    sizes_count_call(plan, direct, +1);
    counts_reroute(plan, index);
    g_array_append_val(plan->history, direct);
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
    resize(plan, direct, plan->instance_count);
}

/* Does at `site` what was done at `source`. */
static void copy_site(struct plan *plan, uint32_t site, uint32_t source)
{
    if (plan->sites[source].state != SITE_INLINED || plan->sites[site].callee != plan->sites[source].callee)
        return;
    struct pair pair = {.copy = inline_original(plan, site), .source = plan->sites[source].inlined};
    if (pair.copy == NONE)
        return;
    plan->instances[pair.copy].copied = true;
    g_array_append_val(plan->pairs, pair);
}

static void copy_instance(struct plan *plan, struct pair pair)
{
    uint32_t calls = plan_facts(plan, plan->instances[pair.copy].function)->call_count;
    for (uint32_t call = 0; call < calls; call++) {
        uint32_t site = plan->instances[pair.copy].first_site + call;
        uint32_t source = plan->instances[pair.source].first_site + call;
        if (plan->sites[site].state != SITE_OPEN)
            continue;
        copy_site(plan, site, source);
        for (source = plan->sites[source].promoted; source != NONE; source = plan->sites[source].promoted) {
            bool indirect = plan->sites[site].callee == NONE;
            if (indirect || plan->sites[site].state == SITE_OPEN)
                copy_site(plan, indirect ? plan_promote(plan, site, plan->sites[source].callee) : site,
                          source);
        }
    }
}

uint32_t plan_inline(struct plan *plan, uint32_t site, enum body body)
{
    uint32_t callee = plan->sites[site].callee;
    bool copy = body == BODY_CURRENT && plan->functions[callee].changes && callee != plan_root(plan, site);
    struct pair pair = {.copy = inline_original(plan, site), .source = callee};
    if (copy && pair.copy != NONE)
        g_array_append_val(plan->pairs, pair);
    while (plan->pairs->len)
        copy_instance(plan, ARRAY_POP(plan->pairs, struct pair));
    return pair.copy;
}

struct checkpoint plan_checkpoint(const struct plan *plan)
{
    return (struct checkpoint){plan->history->len, plan->decisions->len};
}

void plan_rollback(struct plan *plan, struct checkpoint checkpoint)
{
    while (plan->decisions->len > checkpoint.decisions)
        plan->sites[ARRAY_POP(plan->decisions, struct decision).site].decision = NONE;
    while (plan->history->len > checkpoint.history) {
        uint32_t site = ARRAY_POP(plan->history, uint32_t);
        if (plan->sites[site].state == SITE_INLINED)
            undo_inline(plan, site);
        else
            undo_promote(plan, site);
    }
}
