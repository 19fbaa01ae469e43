/*
 * Copying a tree. The copy is made by inlining again, call by call, so that the constants of the new place
 * reach all the way down: each call gets the variant that it has there, and what folds away is not copied.
 */
#include "inliner/plan/parts.h"

struct copier {
    struct plan *plan;
    const struct plan *from; /* may be `plan`, whose arrays move */
};

/* Whether a policy's tree is coming into a build. */
static bool is_from_policy(const struct copier *copier)
{
    return copier->from->scope != copier->plan->scope;
}

static bool has_body(const struct copier *copier, uint32_t source, uint32_t callee)
{
    const struct plan *plan = copier->plan;
    /* Only a plan for the whole program inlines what a module cannot see. */
    bool seen = !is_from_policy(copier) || plan->functions[callee].instance != NONE;
    return seen || (copier->from->scope == PLAN_MODULES &&
                    plan_facts(copier->from, plan_root(copier->from, source))->module == plan->module);
}

static void copy_annotation(const struct copier *copier, struct site *site, const struct site *source)
{
    site->count = source->count;
    site->counted = source->counted;
    site->barred = source->barred;
    site->dead_end |= source->dead_end;
    site->doublings = source->doublings;
    site->aliased &= source->aliased;
    site->targets = source->targets;
    if (copier->from != copier->plan && source->targets != NONE) {
        site->targets = copier->plan->value_profiles->len;
        array_push(copier->plan->value_profiles, copier->from->value_profiles->at[source->targets]);
    }
}

void plan_redirect(struct plan *plan, uint32_t site, uint32_t callee)
{
    sizes_count_call(plan, site, -1);
    plan->sites[site].callee = callee;
    plan->sites[site].variant = plan->sites[site].variant ? plan_facts(plan, callee)->variants : NULL;
    sizes_count_call(plan, site, 1);
}

/* Does at `site` what was done at `source`. */
static void copy_site(const struct copier *copier, uint32_t site, uint32_t source)
{
    struct plan *plan = copier->plan;
    const struct site original = copier->from->sites[source];
    if (plan->scope == PLAN_BUILD)
        copy_annotation(copier, &plan->sites[site], &original);
    if (plan->scope == PLAN_BUILD && !is_from_policy(copier) && original.callee != plan->sites[site].callee &&
        graph_same_symbol(plan->graph, original.callee, plan->sites[site].callee))
        plan_redirect(plan, site, original.callee);
    if (original.state != SITE_INLINED || !plan->sites[site].variant ||
        !graph_same_symbol(plan->graph, plan->sites[site].callee, original.callee) ||
        !has_body(copier, source, plan->sites[site].callee))
        return;
    struct pair pair = {.copy = plan_inline_original(plan, site), .source = original.inlined};
    if (pair.copy == NONE)
        return;
    plan->instances[pair.copy].copied = true;
    plan->instances[pair.copy].first_depth = copier->from->instances[pair.source].first_depth;
    plan->instances[pair.copy].as_written = is_from_policy(copier);
    plan->instances[pair.copy].inliner = copier->from->instances[pair.source].inliner;
    plan->instances[pair.copy].reason = copier->from->instances[pair.source].reason;
    plan->instances[pair.copy].step = copier->from->instances[pair.source].step;
    array_push(&plan->work->pairs, (struct pair){NULL, pair.copy, pair.source});
}

static void copy_promotion(const struct copier *copier, uint32_t site, uint32_t source)
{
    struct plan *plan = copier->plan;
    uint32_t target = copier->from->sites[source].callee;
    if (plan->sites[site].callee != NONE) {
        /* Constants have made the call direct, so only that target is left. */
        if (plan->sites[site].state == SITE_OPEN &&
            graph_same_symbol(plan->graph, plan->sites[site].callee, target))
            copy_site(copier, site, source);
        return;
    }
    target = plan->scope == PLAN_BUILD ? plan->graph->functions[target].body : target;
    /* ThinLTO's compile step promotes nothing. */
    if (has_body(copier, source, target) && (!is_from_policy(copier) || plan->rules.build.lto != LTO_THIN))
        copy_site(copier, plan_promote(plan, site, target), source);
}

void plan_drop(struct plan *plan, uint32_t index)
{
    const struct site *site = &plan->sites[index];
    if (site->state == SITE_OPEN) {
        sizes_count_call(plan, index, -1);
    } else if (site->state == SITE_INLINED) {
        g_autoptr(Uint32Array) below = array_new(Uint32Array);
        plan_list_sites(plan, site->inlined, below);
        for (guint i = 0; i < below->len; i++)
            sizes_count_call(plan, below->at[i], -1);
        plan_list_instances(plan, site->inlined, array_resize(below, 0));
        for (guint i = 0; i < below->len; i++) {
            const struct site *above = &plan->sites[plan->instances[below->at[i]].site];
            sizes_grow(plan, plan_root(plan, index), -site_growth(plan, above, above->variant));
        }
    }
    plan->sites[index].state = SITE_FOLDED;
    plan->functions[plan_root(plan, index)].changes++;
}

static void copy_instance(const struct copier *copier, struct pair pair)
{
    struct plan *plan = copier->plan;
    uint32_t calls = plan->instances[pair.copy].call_count;
    if (calls != copier->from->instances[pair.source].call_count)
        return;
    for (uint32_t call = 0; call < calls; call++) {
        uint32_t site = plan->instances[pair.copy].first_site + call;
        uint32_t source = copier->from->instances[pair.source].first_site + call;
        if (plan->sites[site].state != SITE_OPEN)
            continue;
        /* What has been folded away stays away, even if this variant does not know why. */
        if (plan->scope == PLAN_BUILD && copier->from->sites[source].state == SITE_FOLDED) {
            plan_drop(plan, site);
            continue;
        }
        copy_site(copier, site, source);
        while ((source = copier->from->sites[source].promoted) != NONE)
            copy_promotion(copier, site, source);
    }
}

void plan_copy_tree(struct plan *plan, uint32_t root, const struct plan *from, uint32_t instance)
{
    const struct copier copier = {plan, from};
    copy_instance(&copier, (struct pair){.copy = root, .source = instance});
    while (plan->work->pairs.len)
        copy_instance(&copier, array_pop(&plan->work->pairs));
}

uint32_t plan_inline(struct plan *plan, uint32_t site, enum body body)
{
    uint32_t callee = plan->sites[site].callee;
    /* In a build, even a body that is as it was written has counts to copy. */
    bool differs = plan->functions[callee].changes || plan->scope == PLAN_BUILD;
    bool copy = body == BODY_CURRENT && differs && callee != plan_root(plan, site);
    uint32_t instance = plan_inline_original(plan, site);
    if (copy && instance != NONE)
        plan_copy_tree(plan, instance, plan, plan->functions[callee].instance);
    return instance;
}
