#include "inliner/plan/freeze.h"

#include "inliner/plan/parts.h"
#include "inliner/tree/rewrite.h"

/* A policy's plan empties its store past this, since a function that keeps changing leaves many versions. */
#define MOST_STORE_BYTES ((size_t)32 << 20)

/* An instance that is being frozen. Its calls are the last in the scratch array. */
struct freezing {
    uint32_t instance, first;
    uint32_t site,
        index; /* the call that is under way, in the plan and among those calls; NONE after the last */
};
DEFINE_ARRAY(FreezingArray, struct freezing);

struct freeze_scratch {
    FreezingArray stack;
    TreeCallArray calls;
    AnnotationArray annotations;
};

static void start_freezing(const struct plan *plan, struct freeze_scratch *scratch, uint32_t index)
{
    const struct instance *instance = &plan->instances[index];
    array_push(&scratch->stack, (struct freezing){index, scratch->calls.len,
                                                  instance->call_count ? instance->first_site : NONE, 0});
    array_resize(&scratch->calls, scratch->calls.len + instance->call_count);
}

/* Writes the call that is under way, and goes on to the next in the order of FOR_EACH_TREE_CALL. */
static void freeze_call(const struct plan *plan, const struct tree_store *store,
                        struct freeze_scratch *scratch, struct freezing *top, const struct tree *inlined,
                        bool all_counts)
{
    const struct site *site = &plan->sites[top->site];
    struct tree_call call = tree_call_of(site->copy);
    call.inlined = inlined;
    if (inlined) {
        const struct instance *copy = &plan->instances[site->inlined];
        call.provenance = provenance_of(store, copy->first_depth, copy->inliner, copy->step, copy->reason);
        if (!all_counts)
            tree_call_forget_unread(&call);
    } else {
        call.count = 0;
    }
    uint32_t index = top->index;
    if (site->promoted != NONE) {
        top->site = site->promoted;
        top->index = call.promoted = scratch->calls.len - top->first;
        array_resize(&scratch->calls, scratch->calls.len + 1);
    } else {
        const struct instance *instance = &plan->instances[top->instance];
        top->index = site->call + 1;
        top->site = top->index < instance->call_count ? instance->first_site + top->index : NONE;
    }
    scratch->calls.at[top->first + index] = call;
}

static struct annotation annotation_of(const struct plan *plan, const struct site *site,
                                       struct tree_store *store)
{
    if (site->targets == NONE)
        return (struct annotation){site->count, NULL};
    return (struct annotation){site->count, store_intern(store, &plan->value_profiles->at[site->targets],
                                                         sizeof(struct value_profile))};
}

struct ir_body plan_freeze(const struct plan *plan, uint32_t instance, struct tree_store *store,
                           bool all_counts)
{
    struct freeze_scratch *scratch = store_scratch(store, SCRATCH_FREEZE, sizeof *scratch);
    AnnotationArray *annotations = array_resize(&scratch->annotations, 0);
    const struct tree *tree = NULL;
    start_freezing(plan, scratch, instance);
    while (!tree || scratch->stack.len) {
        struct freezing *top = &scratch->stack.at[scratch->stack.len - 1];
        if (top->site == NONE) {
            tree = tree_intern(store, plan->instances[top->instance].function, &scratch->calls.at[top->first],
                               scratch->calls.len - top->first);
            scratch->calls.len = top->first;
            if (--scratch->stack.len)
                freeze_call(plan, store, scratch, top - 1, tree, all_counts);
        } else if (plan->sites[top->site].state == SITE_INLINED) {
            uint32_t copy = plan->sites[top->site].inlined;
            if (plan->instances[copy].dissolved)
                freeze_call(plan, store, scratch, top, plan->work->thawed.at[copy], all_counts);
            else
                start_freezing(plan, scratch, copy);
        } else {
            if (plan->sites[top->site].state == SITE_OPEN)
                array_push(annotations, annotation_of(plan, &plan->sites[top->site], store));
            freeze_call(plan, store, scratch, top, NULL, all_counts);
        }
    }
    if (!tree->counted)
        return (struct ir_body){tree, NULL};
    return (struct ir_body){tree,
                            store_intern(store, annotations->at, annotations->len * sizeof *annotations->at)};
}

static void annotate(struct plan *plan, struct site *site, struct annotation annotation)
{
    site->count = (uint32_t)annotation.count;
    if (!annotation.targets)
        return;
    site->targets = plan->value_profiles->len;
    array_push(plan->value_profiles, *annotation.targets);
}

static struct instance instance_under(const struct plan *plan, uint32_t site, const struct tree *tree,
                                      uint32_t first_site, struct provenance provenance)
{
    const struct instance *above = site == NONE ? NULL : &plan->instances[plan->sites[site].instance];
    return (struct instance){above ? above->root : tree->function,
                             tree->function,
                             site,
                             first_site,
                             tree->call_count,
                             above ? above->depth + 1 : 0,
                             provenance.first_depth,
                             .inliner = provenance.inliner,
                             .step = provenance.step,
                             .reason = provenance.reason};
}

/* A dissolved copy cannot be closed if the loader will want the base profile of a function in it. */
static bool try_closing(struct plan *plan, const struct tree *tree)
{
    const struct graph *graph = plan->graph;
    TreeInstanceArray *instances = &plan->work->dissolved;
    Uint32Array *names = &plan->work->closed_names;
    uint32_t known = names->len;
    if (!plan->loaded_names)
        return true;
    tree_list_instances(tree, true, instances);
    for (uint32_t i = 0; i < instances->len; i++) {
        uint32_t function = instances->at[i].tree->function, name = graph->functions[function].callee_name;
        if ((name != NONE && plan->loaded_names[name]) || graph_facts(graph, function)->scope_count) {
            names->len = known;
            return false;
        }
        if (name != NONE)
            array_push(names, name);
    }
    return true;
}

const Uint32Array *plan_closed_names(const struct plan *plan)
{
    return &plan->work->closed_names;
}

/* Adds an instance with its sites, and puts the copies under it on the stack with the first on top. */
static void thaw_instance(struct plan *plan, struct ir_body body, struct thawing thawing)
{
    const struct tree *tree = thawing.tree;
    const struct tree_call *above = thawing.call;
    uint32_t index = plan->instance_count, first = plan->site_count;
    bool dissolved = above && tree_call_is_dissolved(above);
    bool closed = dissolved && plan->work->budget &&
                  !plan->instances[plan->sites[thawing.site].instance].dissolved && try_closing(plan, tree);
    plan_resize(plan, first + (closed ? 0 : tree->length), index + 1);
    array_resize(&plan->work->thawed, index + 1)->at[index] = tree;
    struct instance *instance = &plan->instances[index];
    *instance =
        instance_under(plan, thawing.site, tree, first, above ? above->provenance : (struct provenance){0});
    instance->dissolved = dissolved;
    instance->closed = closed;
    if (above)
        plan->sites[thawing.site].inlined = index;
    if (closed) {
        instance->call_count = 0;
        return;
    }
    ThawingArray *stack = &plan->work->thawing;
    uint32_t low = stack->len;
    FOR_EACH_TREE_CALL (i, tree) {
        const struct tree_call *call = &tree->calls[i];
        struct site *site = &plan->sites[first + i];
        uint32_t open = thawing.first_open == NONE || call->state == SITE_FOLDED
                            ? NONE
                            : thawing.first_open + tree_offsets(tree)[i].open;
        start_site(site, index)->copy = call->copy;
        site->promoted = call->promoted == NONE ? NONE : first + call->promoted;
        if (call->inlined)
            array_push(stack, (struct thawing){call->inlined, call, first + i, open});
        else if (open != NONE)
            annotate(plan, site, body_annotation(body, open));
    }
    for (uint32_t high = stack->len; low + 1 < high; low++) {
        const struct thawing last = stack->at[--high];
        stack->at[high] = stack->at[low];
        stack->at[low] = last;
    }
}

uint32_t plan_thaw(struct plan *plan, struct ir_body body, uint32_t site)
{
    uint32_t top = plan->instance_count;
    array_push(&plan->work->thawing, (struct thawing){body.tree, NULL, site, 0});
    while (plan->work->thawing.len)
        thaw_instance(plan, body, array_pop(&plan->work->thawing));
    return top;
}

static size_t bodies_size(const struct plan *plan)
{
    return ((size_t)plan->graph->program->function_count + 1) * sizeof(struct ir_body);
}

void plan_set_body(struct plan *plan, uint32_t function, struct ir_body body)
{
    if (!plan->work->bodies)
        plan->work->bodies = g_malloc0(bodies_size(plan));
    plan->work->bodies[function] = body;
}

void freeze_forget_all(const struct plan *plan)
{
    if (plan->work->bodies)
        memset(plan->work->bodies, 0, bodies_size(plan));
}

struct ir_body plan_body(const struct plan *plan, uint32_t function)
{
    struct plan_work *work = plan->work;
    if (work->bodies && work->bodies[function].tree)
        return work->bodies[function];
    if (!work->store) {
        work->store = store_new(plan->graph, plan->scope);
        work->bodies = g_malloc0(bodies_size(plan));
    } else if (work->store->bytes > MOST_STORE_BYTES + work->largest_body) {
        store_empty(work->store);
        freeze_forget_all(plan);
    }
    size_t before = work->store->bytes;
    work->bodies[function] = plan_freeze(plan, function, work->store, false);
    work->largest_body = MAX(work->largest_body, work->store->bytes - before);
    return work->bodies[function];
}

/* A policy's plan is changed only by its two operations, so that its counts follow and it can be rolled back.
 */
static void repeat_inlinings(struct plan *plan, const struct tree *tree, uint32_t site_above)
{
    ThawingArray *pending = array_push(&plan->work->thawing, (struct thawing){tree, .site = site_above});
    while (pending->len) {
        const struct thawing top = array_pop(pending);
        FOR_EACH_TREE_CALL (i, top.tree) {
            const struct tree_call *call = &top.tree->calls[i];
            uint32_t site = plan->instances[plan->sites[top.site].inlined].first_site + call->call;
            site = call->is_promotion ? plan_promote(plan, site, call->callee) : site;
            uint32_t copy = call->inlined ? plan_inline_original(plan, site) : NONE;
            if (copy == NONE)
                continue;
            plan->instances[copy].copied = true;
            plan->instances[copy].first_depth = call->provenance.first_depth;
            plan->instances[copy].reason = call->provenance.reason;
            array_push(pending, (struct thawing){call->inlined, .site = site});
        }
    }
}

/* A build has no contexts to move and takes nothing back, so the whole copy goes in at once. */
static uint32_t inline_in_build(struct plan *plan, uint32_t index)
{
    struct tree_store *store = plan->work->store;
    const struct call_copy call = plan->sites[index].copy;
    const struct ir_body source = plan_body(plan, call.callee);
    const struct ir_body copy = rewritten_body(store, tree_copy_at(store, source.tree, &call), source);
    plan->overflowed |= !size_budget_spend(plan->work->budget, copy.tree);
    if (plan->overflowed)
        return NONE;
    uint32_t first_site = plan->site_count, instance = plan_thaw(plan, copy, index);
    plan_hang(plan, index, instance);
    plan->sites[index].state = SITE_INLINED;
    struct plan_function *caller = &plan->functions[plan_root(plan, index)];
    caller->size += call_growth(plan->graph, PLAN_BUILD, &call, call.variant) + tree_growth(copy.tree);
    sizes_count_call(plan, index, -1);
    for (uint32_t site = first_site; site < plan->site_count; site++) {
        if (plan->sites[site].state == SITE_OPEN)
            sizes_count_call(plan, site, +1);
        if (plan->sites[site].is_promotion) /* Its guard compares with the target's address. */
            plan->functions[plan->sites[site].callee].uses++;
    }
    return instance;
}

uint32_t plan_inline(struct plan *plan, uint32_t site, enum body body)
{
    if (plan->scope == PLAN_BUILD)
        return inline_in_build(plan, site);
    uint32_t callee = plan->sites[site].callee;
    if (body == BODY_ORIGINAL || !plan->functions[callee].changes || callee == plan_root(plan, site))
        return plan_inline_original(plan, site);
    const struct tree *source = plan_body(plan, callee).tree;
    const struct tree *copy = tree_copy_at(plan->work->store, source, &plan->sites[site].copy)->tree;
    uint32_t instance = plan_inline_original(plan, site);
    if (instance != NONE)
        repeat_inlinings(plan, copy, site);
    return instance;
}
