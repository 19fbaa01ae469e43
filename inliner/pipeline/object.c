/* What a step leaves of a module: the bodies that last, what they use, and their trees. */
#include "inliner/pipeline/object.h"

#include <string.h>

struct object *object_new(void)
{
    struct object *object = g_new(struct object, 1);
    *object = (struct object){.answers = NO_ANSWERS,
                              .bodies = array_new(ObjectBodyArray),
                              .uses = array_new(UseArray),
                              .trees = array_new(StartedTreeArray)};
    return object;
}

void object_free(struct object *object)
{
    if (!object)
        return;
    answers_clear(&object->answers);
    forest_clear(&object->forest);
    array_unref(object->bodies);
    array_unref(object->uses);
    array_unref(object->trees);
    g_free(object);
}

static void add_use(struct object *object, struct use use)
{
    if (use.function != NONE)
        array_push(object->uses, use);
}

static uint8_t kind_for(struct object *object, const struct plan *plan, double count)
{
    if (answer_hot(&object->answers, &plan->rules, (uint64_t)count))
        return USE_HOT;
    return answer_cold(&object->answers, &plan->rules, (uint64_t)ceil(count)) ? USE_COLD : USE_PLAIN;
}

/* A summary lists every target of the value profile, whether or not promotion would take it. */
static void add_targets(struct object *object, const struct plan *plan, uint32_t index)
{
    const struct site *site = &plan->sites[index];
    const struct value_profile *profile = &plan->value_profiles->at[site->targets];
    for (unsigned i = 0; i < VALUE_PROFILE_TARGETS && profile->names[i] != NONE; i++)
        add_use(object, (struct use){plan_symbol(plan, plan_root(plan, index), profile->names[i]),
                                     kind_for(object, plan, site->count * (double)profile->shares[i]),
                                     .profiled = true});
}

/* Only a summary tells how hot they are. */
static void add_uses(struct object *object, const struct ir_module *module, struct span edges, bool summary)
{
    const struct plan *plan = module->plan;
    for (uint32_t i = edges.first; i < span_end(edges); i++) {
        const struct edge *edge = ir_edge(module, i);
        struct site *site = edge->site == NONE ? NULL : &plan->sites[edge->site];
        if (!site) {
            add_use(object, (struct use){edge->target, .kind = USE_ADDRESS});
        } else if (edge->target != NONE) {
            /* GlobalOpt has put the function in the place of an alias that the module defines. */
            site->aliased &= module->places[edge->target] == NONE;
            uint8_t kind = summary && site->counted ? kind_for(object, plan, site->count) : USE_UNCOUNTED;
            add_use(object, (struct use){edge->target, kind, .aliased = site->aliased});
        } else if (summary && site->targets != NONE) {
            add_targets(object, plan, edge->site);
        }
    }
}

static void take_bodies(struct object *object, struct workshop *workshop, const struct job *job)
{
    const struct plan *plan = workshop->plan;
    bool for_link = !job->links && plan->rules.build.lto != LTO_NONE;
    for (guint i = 0; i < workshop->module->members->len; i++) {
        const struct member *member = ir_member(workshop->module, i);
        struct object_body body = {.function = member->function,
                                   .module = plan->module,
                                   .state = plan->functions[member->function],
                                   .uses.first = object->uses->len,
                                   .next = NONE,
                                   .step = plan->step};
        /* A copy for inlining gives no code, but it lasts until the last step. */
        if (body.state.linkage == LINKAGE_AVAILABLE_EXTERNALLY && !job->passes.thin_prelink)
            continue;
        add_uses(object, workshop->module, member->edges, job->passes.thin_prelink);
        body.uses.count = object->uses->len - body.uses.first;
        if (for_link && body.state.instance != NONE)
            body.digest = tree_digest(plan, body.state.instance, workshop->scratch, &workshop->words);
        array_push(object->bodies, body);
    }
}

/* Most trees were made only to be inlined, and need not be kept. */
static void take_forest(struct object *object, struct workshop *workshop, bool copy)
{
    struct object_body *bodies = object->bodies->at;
    struct started_tree *trees = object->trees->at;
    uint32_t *places = array_resize(&workshop->words, workshop->plan->instance_count)->at;
    memset(places, 0xff, workshop->plan->instance_count * sizeof *places);
    for (guint i = 0; i < object->bodies->len; i++)
        if (bodies[i].state.instance != NONE)
            places[bodies[i].state.instance] = 0;
    for (guint i = 0; i < object->trees->len; i++)
        places[trees[i].instance] = 0;
    object->forest = forest_take(workshop->plan, places, copy);
    for (guint i = 0; i < object->bodies->len; i++)
        if (bodies[i].state.instance != NONE)
            bodies[i].state.instance = places[bodies[i].state.instance];
    for (guint i = 0; i < object->trees->len; i++)
        trees[i].instance = places[trees[i].instance];
}

void object_take(struct object *object, struct workshop *workshop, const struct job *job)
{
    const struct plan *plan = workshop->plan;
    memcpy(object->leeway, plan->leeway, sizeof object->leeway);
    object->made = MAX(plan->site_count, plan->instance_count);
    if (plan->overflowed)
        return;
    take_bodies(object, workshop, job);
    take_forest(object, workshop, job->options.keep);
}
