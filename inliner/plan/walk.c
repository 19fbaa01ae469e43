/* Lists the calls that are left in a function, in the order and the basic blocks that LLVM would have. */
#include "inliner/plan/parts.h"

struct walker {
    struct plan *plan;
    OpenSiteArray *out;
    bool new_block;
};

static void visit(struct walker *walker, uint32_t index)
{
    const struct site *site = &walker->plan->sites[index];
    if (site->state == SITE_INLINED) {
        array_push(&walker->plan->work->walk, (struct walk_frame){site->inlined, 0, 0, NONE});
    } else if (site->state == SITE_OPEN) {
        struct open_site open = {index, walker->new_block};
        array_push(walker->out, open);
        walker->new_block = false;
    }
}

/* Each promoted call has a block of its own, and so has the indirect call that follows them. */
static void visit_promoted(struct walker *walker, struct walk_frame *frame)
{
    const struct site *site = &walker->plan->sites[frame->site];
    uint32_t index = frame->site, indirect = walker->plan->instances[site->instance].first_site + site->call;
    frame->site = site->promoted == NONE ? indirect : site->promoted;
    if (index == indirect)
        frame->site = NONE;
    walker->new_block = true;
    visit(walker, index);
    walker->new_block |= index == indirect;
}

static void advance(struct walker *walker, struct walk_frame *frame)
{
    struct plan *plan = walker->plan;
    const struct instance *instance = &plan->instances[frame->instance];
    const struct variant *variant = instance->site == NONE ? NULL : plan->sites[instance->site].variant;
    const struct function *function = plan_facts(plan, instance->function);
    if (variant && instance->closed) { /* A root has no variant, and is never closed. */
        walker->new_block |=
            variant_has_blocks(variant) || plan->work->thawed.at[frame->instance]->inlined_blocks;
        plan->work->walk.len--;
        return;
    }
    if (frame->step == (variant ? variant->step_count : function->call_count)) {
        walker->new_block |= variant && variant->exit_block != frame->block;
        plan->work->walk.len--;
        return;
    }
    const struct step *step = &(variant ? variant->steps : function->body)[frame->step++];
    walker->new_block |= step->block != frame->block;
    frame->block = step->block;
    frame->site = plan->sites[instance->first_site + step->call].promoted;
    if (frame->site == NONE)
        visit(walker, instance->first_site + step->call);
}

static bool finish(struct walker *walker)
{
    WalkFrameArray *walk = &walker->plan->work->walk;
    while (walk->len) {
        struct walk_frame *frame = &walk->at[walk->len - 1];
        if (frame->site != NONE)
            visit_promoted(walker, frame);
        else if (frame->instance != NONE)
            advance(walker, frame);
        else
            walk->len--;
    }
    return walker->new_block;
}

bool plan_open_sites(struct plan *plan, uint32_t instance, OpenSiteArray *out)
{
    array_push(&plan->work->walk, (struct walk_frame){instance, 0, 0, NONE});
    return finish(&(struct walker){plan, out, false});
}

bool plan_expand_site(struct plan *plan, uint32_t site, OpenSiteArray *out)
{
    struct walker walker = {plan, out, false};
    uint32_t promoted = plan->sites[site].is_promotion ? NONE : plan->sites[site].promoted;
    if (promoted == NONE)
        visit(&walker, site);
    else
        array_push(&plan->work->walk, (struct walk_frame){NONE, 0, 0, promoted});
    return finish(&walker);
}

static struct span sites_of(const struct plan *plan, uint32_t instance)
{
    return (struct span){plan->instances[instance].first_site, plan->instances[instance].call_count};
}

/* Results are appended in batches of this many, which is faster than one at a time. */
enum { BATCH = 256 };

/* Continues with `next`, and saves the rest of `range` for later. */
static inline void descend(SpanArray *waiting, struct span *range, struct span next)
{
    if (!next.count)
        return;
    if (range->count)
        array_push(waiting, (struct span){range->first, range->count});
    *range = next;
}

void plan_list_sites(struct plan *plan, uint32_t instance, Uint32Array *out)
{
    SpanArray *waiting = &plan->work->ranges;
    uint32_t found[BATCH], count = 0;
    for (struct span range = sites_of(plan, instance); range.count || waiting->len;) {
        if (!range.count)
            range = array_pop(waiting);
        const struct site *site = &plan->sites[range.first];
        found[count] = range.first++;
        count += site->state == SITE_OPEN;
        range.count--;
        if (count == BATCH) {
            array_append(out, found, count);
            count = 0;
        }
        if (site->promoted != NONE)
            descend(waiting, &range, (struct span){site->promoted, 1});
        if (site->state == SITE_INLINED)
            descend(waiting, &range, sites_of(plan, site->inlined));
    }
    if (count)
        array_append(out, found, count);
}

uint32_t plan_site_in(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee)
{
    uint32_t first = plan->instances[instance].first_site + call;
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[first])
        if (plan->sites[direct].callee == callee)
            return direct;
    return first;
}

bool plan_promoted_to(const struct plan *plan, uint32_t site, uint32_t callee)
{
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[site])
        if (plan->sites[direct].callee == callee)
            return true;
    return false;
}

static int by_name(const void *a, const void *b)
{
    return COMPARE(((const struct call_target *)a)->name, ((const struct call_target *)b)->name);
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(((const struct call_target *)b)->weight, ((const struct call_target *)a)->weight);
}

void call_targets_merge(CallTargetArray *targets)
{
    array_sort(targets, by_name);
    struct call_target *all = targets->at;
    guint count = 0;
    for (guint i = 0; i < targets->len; i++) {
        if (count && all[count - 1].name == all[i].name)
            all[count - 1].weight += all[i].weight;
        else
            all[count++] = all[i];
    }
    array_sort(array_resize(targets, count), heaviest_first);
}

CallTargetArray *plan_targets(const struct plan *plan, uint32_t site)
{
    CallTargetArray *targets = array_new(CallTargetArray);
    FOR_EACH_FLOW (f, plan, &plan->sites[site]) {
        struct call_target target = {plan->graph->flows[f].name, plan->graph->flows[f].weight};
        if (target.name != NONE)
            array_push(targets, target);
    }
    call_targets_merge(targets);
    return targets;
}

void plan_list_instances(const struct plan *plan, uint32_t instance, Uint32Array *out)
{
    uint32_t found[BATCH], count = 0;
    found[count++] = instance;
    for (guint next = out->len; next < out->len + count; next++) {
        struct span sites = sites_of(plan, next < out->len ? out->at[next] : found[next - out->len]);
        for (uint32_t call = sites.first; call < span_end(sites); call++) {
            for (uint32_t site = call; site != NONE; site = plan->sites[site].promoted) {
                found[count] = plan->sites[site].inlined;
                count += plan->sites[site].state == SITE_INLINED;
                if (count == BATCH) {
                    array_append(out, found, count);
                    count = 0;
                }
            }
        }
    }
    array_append(out, found, count);
}
