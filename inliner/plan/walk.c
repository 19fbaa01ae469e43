/* Lists the calls that are left in a function, in the order and the basic blocks that LLVM would have. */
#include "inliner/plan/parts.h"

struct walker {
    struct plan *plan;
    GArray *out;
    bool new_block;
};

static void visit(struct walker *walker, uint32_t index)
{
    const struct site *site = &walker->plan->sites[index];
    if (site->state == SITE_INLINED) {
        struct walk_frame frame = {site->inlined, 0, 0, NONE};
        g_array_append_val(walker->plan->walk, frame);
    } else {
        struct open_site open = {index, walker->new_block};
        g_array_append_val(walker->out, open);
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
    if (frame->step == (variant ? variant->step_count : function->call_count)) {
        walker->new_block |= variant && variant->exit_block != frame->block;
        plan->walk->len--;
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
    GArray *walk = walker->plan->walk;
    while (walk->len) {
        struct walk_frame *frame = &ELEMENTS(walk, struct walk_frame)[walk->len - 1];
        if (frame->site != NONE)
            visit_promoted(walker, frame);
        else if (frame->instance != NONE)
            advance(walker, frame);
        else
            walk->len--;
    }
    return walker->new_block;
}

bool plan_open_sites(struct plan *plan, uint32_t instance, GArray *out)
{
    struct walk_frame frame = {instance, 0, 0, NONE};
    g_array_append_val(plan->walk, frame);
    return finish(&(struct walker){plan, out, false});
}

bool plan_expand_site(struct plan *plan, uint32_t site, GArray *out)
{
    struct walker walker = {plan, out, false};
    struct walk_frame frame = {NONE, 0, 0,
                               plan->sites[site].is_promotion ? NONE : plan->sites[site].promoted};
    if (frame.site == NONE)
        visit(&walker, site);
    else
        g_array_append_val(plan->walk, frame);
    return finish(&walker);
}

static struct span sites_of(const struct plan *plan, uint32_t instance)
{
    return (struct span){plan->instances[instance].first_site,
                         plan_facts(plan, plan->instances[instance].function)->call_count};
}

void plan_list_sites(struct plan *plan, uint32_t instance, GArray *out)
{
    for (struct span range = sites_of(plan, instance); range.count || plan->ranges->len;) {
        if (!range.count)
            range = ARRAY_POP(plan->ranges, struct span);
        uint32_t index = range.first++;
        const struct site *site = &plan->sites[index];
        range.count--;
        if (site->state == SITE_OPEN)
            g_array_append_val(out, index);
        if (site->promoted != NONE) {
            if (range.count)
                g_array_append_val(plan->ranges, range);
            range = (struct span){site->promoted, 1};
        }
        if (site->state == SITE_INLINED) {
            if (range.count)
                g_array_append_val(plan->ranges, range);
            range = sites_of(plan, site->inlined);
        }
    }
}
