#include "sim/by_call/edits.h"

#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"

static uint32_t site_above(const struct plan *plan, uint32_t site)
{
    return plan->instances[plan->sites[site].instance].site;
}

/*
 * Forces a call and the calls that lead to it, `frames` in all, in the function that holds the outermost of
 * them. If `outer` is not NONE, the directives apply to that function's copy at the site `outer`.
 */
static void force_chain(const struct plan *plan, uint32_t site, uint32_t frames, uint32_t outer,
                        DirectiveArray *directives)
{
    for (; site != NONE && frames; site = site_above(plan, site), frames--) {
        struct call_key key = site_key(plan, site, plan->sites[site].callee, frames);
        key_add_site(&key, plan, outer, NONE);
        directives_add(directives, key, DIRECTIVE_FORCE);
    }
}

enum carried {
    CARRY_MARKS = 1,   /* the calls that the loader has inlined */
    CARRY_SAMPLED = 2, /* the inlined calls that have samples */
};

/*
 * Repeats the inlinings under the instance `top` in another copy of its function: the one at the site
 * `outer`, or its out-of-line body if that is NONE.
 */
static void carry(const struct plan *plan, uint32_t top, unsigned carried, uint32_t outer,
                  DirectiveArray *directives)
{
    g_autoptr(Uint32Array) instances = array_new(Uint32Array);
    plan_list_instances(plan, top, instances);
    for (guint i = 1; i < instances->len; i++) {
        const struct instance *instance = &plan->instances[instances->at[i]];
        const struct site *site = &plan->sites[instance->site];
        if ((carried & CARRY_MARKS && instance->inliner == BY_POLICY) ||
            (carried & CARRY_SAMPLED && site->weight > 0 && !site->trivial))
            force_chain(plan, instance->site, instance->depth - plan->instances[top].depth, outer,
                        directives);
    }
}

void edit_from_run(const struct trees *trees, DirectiveArray *directives)
{
    const struct plan *plan = trees->plan;
    /* What LLVM's own loader inlines at a link is not in the policy's plan, so force it separately. */
    for (guint i = 0; i < trees->instances->len && trees->runner->pipeline->link_inlined; i++) {
        const struct instance *instance = &plan->instances[trees->instances->at[i]];
        if (instance->inliner == BY_POLICY && instance->step == AT_LINK)
            force_chain(plan, instance->site, instance->first_depth, NONE, directives);
    }
    plan_list_directives(trees->runner->plan, directives);
}

static bool is_forced(const struct plan *plan, uint32_t site, uint32_t frames,
                      const DirectiveArray *directives)
{
    const struct directive *directive =
        directives_find(directives, site_key(plan, site, plan->sites[site].callee, frames).value);
    return directive && directive->kind == DIRECTIVE_FORCE;
}

static void veto(const struct moves *moves, uint32_t site, const DirectiveArray *before,
                 DirectiveArray *directives)
{
    const struct trees *trees = moves->trees;
    const struct plan *plan = trees->plan;
    const struct instance *instance = &plan->instances[plan->sites[site].inlined];
    directives_add(directives, site_key(plan, site, instance->function, instance->first_depth),
                   DIRECTIVE_VETO);
    /* Also veto each longer chain that has a directive, since that would override the veto. */
    for (uint32_t frames = instance->first_depth + 1; frames <= instance->depth; frames++) {
        struct call_key key = site_key(plan, site, instance->function, frames);
        if (directives_find(before, key.value))
            directives_add(directives, key, DIRECTIVE_VETO);
    }
    if (trees_root(trees, instance->function) == NONE)
        carry(plan, plan->sites[site].inlined, CARRY_SAMPLED, NONE, directives);
}

static void force(const struct moves *moves, uint32_t site, const DirectiveArray *before,
                  DirectiveArray *directives)
{
    const struct trees *trees = moves->trees;
    const struct plan *plan = trees->plan;
    /*
     * Forcing a call copies the callee's original body. So if a copy on the way was made by the CGSCC
     * inliner, the loader's inlinings that came with it must be forced again.
     */
    uint32_t outermost = NONE;
    for (uint32_t at = site_above(plan, site); at != NONE; at = site_above(plan, at))
        outermost = is_forced(plan, at, NONE, before) ? outermost : at;
    if (outermost != NONE)
        carry(plan, plan->sites[outermost].inlined, CARRY_MARKS, outermost, directives);
    force_chain(plan, site, plan_depth(plan, site), NONE, directives);
    carry(plan, trees_root(trees, plan->sites[site].callee), CARRY_MARKS | CARRY_SAMPLED, site, directives);
}

/*
 * Optimising for size lowers the CGSCC inliner's thresholds. The move was priced with the function's present
 * copies, so those that have samples are forced, to keep them.
 */
static void set_level(const struct trees *trees, const struct move *move, DirectiveArray *directives)
{
    directives_add(directives, level_key(trees->plan, move->function), level_directive(move->level));
    if (move->level > plan_level(trees->plan, move->function))
        carry(trees->plan, trees_root(trees, move->function), CARRY_SAMPLED, NONE, directives);
}

void edit_for_move(const struct moves *moves, const struct move *move, const DirectiveArray *before,
                   DirectiveArray *directives)
{
    if (move->kind == MOVE_LEVEL)
        set_level(moves->trees, move, directives);
    for (uint32_t i = move->sites.first; i < span_end(move->sites); i++) {
        if (move->kind == MOVE_FORCE)
            force(moves, moves->sites->at[i], before, directives);
        else
            veto(moves, moves->sites->at[i], before, directives);
    }
}
