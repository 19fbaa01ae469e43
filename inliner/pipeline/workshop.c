/* Runs one job: copies its inputs into a plan of their own, and runs the step's passes there. */
#include "inliner/pipeline/object.h"
#include "inliner/plan/levels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct workshop *workshop_new(const struct graph *graph)
{
    struct workshop *workshop = g_new0(struct workshop, 1);
    workshop->plan = plan_new(graph, PLAN_BUILD);
    workshop->module = ir_module_new(workshop->plan);
    workshop->cgscc = cgscc_new(workshop->module);
    workshop->inputs = array_new(InputArray);
    workshop->scratch = array_new(Uint32Array);
    return workshop;
}

void workshop_free(struct workshop *workshop)
{
    if (!workshop)
        return;
    cgscc_free(workshop->cgscc);
    ir_module_free(workshop->module);
    plan_free(workshop->plan);
    array_unref(workshop->inputs);
    array_unref(workshop->scratch);
    array_clear(&workshop->words);
    array_clear(&workshop->digests);
    g_free(workshop);
}

void workshop_start(struct workshop *workshop, const struct plan *built)
{
    struct plan *plan = workshop->plan;
    plan->frame_floors = built->frame_floors;
    array_append(array_resize(plan->vetoes, 0), built->vetoes->at, built->vetoes->len);
    plan_copy_levels(plan, built);
}

static uint64_t planned_digest(struct workshop *workshop, const struct job *job, uint32_t tree)
{
    return tree == NONE ? 0 : tree_digest(job->planned, tree, workshop->scratch, &workshop->words);
}

uint64_t workshop_digest(struct workshop *workshop, const struct job *job)
{
    const float *floors = job->built->frame_floors;
    workshop->digests.len = 0;
    for (guint i = 0; i < job->inputs->len; i++) {
        const struct input *input = &job->inputs->at[i];
        const union {
            double bytes;
            uint64_t bits;
        } floor = {floors ? floors[input->function] : 0};
        const uint64_t parts[] = {
            input->function,
            input->alias,
            input->entry_count,
            input->linkage,
            input->profiled,
            input->other_name,
            floor.bits,
            plan_level(job->built, input->function),
            input->digest,
            planned_digest(workshop, job, job->links ? input->followed : input->tree),
            input->followed == NONE ? 0 : job->planned->functions[input->followed].entry_count};
        array_push(&workshop->digests, XXH3_64bits(parts, sizeof parts));
    }
    array_push(&workshop->digests, job->module);
    /* Without this threshold, no call is asked whether it is locally hot. */
    array_push(&workshop->digests, isfinite(job->rules.values[P_LOCALLY_HOT_THRESHOLD]) != 0);
    return XXH3_64bits(workshop->digests.at, workshop->digests.len * sizeof(uint64_t));
}

/* Every root comes before any tree, since a policy's plan is followed only where the module has the body. */
static void add_inputs(struct workshop *workshop, const struct job *job)
{
    struct plan *plan = workshop->plan;
    const struct input *inputs = job->inputs->at;
    g_autofree bool *added = g_new(bool, job->inputs->len + 1);
    for (guint i = 0; i < job->inputs->len; i++) {
        struct plan_function *state = &plan->functions[inputs[i].function];
        added[i] =
            !inputs[i].other_name && ir_module_add(workshop->module, inputs[i].function, inputs[i].linkage);
        if (inputs[i].other_name && workshop->module->places[inputs[i].function] != NONE)
            state->linkage = (uint8_t)inputs[i].linkage;
        if (inputs[i].alias != NONE)
            state->alias = inputs[i].alias;
    }
    for (guint i = 0; i < job->inputs->len; i++) {
        struct plan_function *state = &plan->functions[inputs[i].function];
        if (!added[i] || state->instance == NONE)
            continue;
        plan->instances[state->instance].as_written = job->step == AT_COMPILE;
        if (inputs[i].tree != NONE)
            plan_copy_tree(plan, state->instance, job->links ? job->built : job->planned, inputs[i].tree);
        state->profiled = inputs[i].profiled;
        state->entry_count = inputs[i].entry_count;
    }
}

static uint32_t rank_of(const struct plan *plan, const struct input *input)
{
    return plan->graph->functions[input->function].rank;
}

static int by_rank(const void *a, const void *b, void *plan)
{
    return COMPARE(rank_of(plan, a), rank_of(plan, b));
}

/* Of struct input: the functions that the profile names, each once. */
static InputArray *loader_order(struct workshop *workshop, const struct job *job)
{
    struct plan *plan = workshop->plan;
    InputArray *order = array_new(InputArray);
    for (guint i = 0, members = 0; i < job->inputs->len; i++) {
        const struct input *input = &job->inputs->at[i];
        if (workshop->module->places[input->function] != members)
            continue;
        members++;
        if (plan->functions[input->function].instance != NONE && rank_of(plan, input) != NONE)
            array_push(order, *input);
    }
    if (rules_flag(&plan->rules, P_TOP_DOWN) || !job->options.loader)
        array_sort_with_data(order, by_rank, plan);
    return order;
}

static void run_loader(struct workshop *workshop, const struct policy *loader, const InputArray *order,
                       struct object *object)
{
    struct plan *plan = workshop->plan;
    g_autoptr(Uint32Array) functions = array_new(Uint32Array);
    for (guint i = 0; i < order->len; i++)
        array_push(functions, order->at[i].function);
    struct error ignored; /* It can only overflow, which the plan remembers. */
    uint32_t first_site = plan->site_count;
    ir_module_count_uses(workshop->module);
    plan->order = functions;
    policy_run(&(struct policy_job){.policy = loader, .plan = plan}, &ignored);
    plan->order = NULL;
    for (guint i = 0; i < plan->decisions->len; i++)
        object->link_inlined += plan->decisions->at[i].inlined;
    for (uint32_t site = first_site; site < plan->site_count; site++)
        object->link_promoted += plan->sites[site].is_promotion && plan->sites[site].decision != NONE;
}

static void load_profile(struct workshop *workshop, const struct job *job, struct object *object)
{
    g_autoptr(InputArray) order = loader_order(workshop, job);
    object->loaded = order->len;
    if (job->options.loader && order->len)
        run_loader(workshop, job->options.loader, order, object);
    for (guint i = 0; i < order->len; i++) {
        const struct input *input = &order->at[i];
        if (input->followed != NONE)
            follow_plan(workshop->plan, input->function, job->planned, input->followed);
    }
}

static void list_trees(const struct workshop *workshop, StartedTreeArray *trees)
{
    const struct plan *plan = workshop->plan;
    for (guint i = 0; i < workshop->module->members->len; i++) {
        uint32_t function = ir_member(workshop->module, i)->function;
        struct started_tree tree = {.function = function,
                                    .module = plan->module,
                                    .instance = plan->functions[function].instance,
                                    .known_as = plan_known_as(plan, function),
                                    .step = plan->step};
        if (tree.instance != NONE)
            array_push(trees, tree);
    }
}

struct object *workshop_make(struct workshop *workshop, const struct job *job)
{
    struct object *object = object_new();
    struct cgscc_options passes = job->passes;
    passes.profile = job->options.profile;
    /* PassBuilder turns deferral on with any PGOOptions, which a link has only with a profile. */
    passes.defers = !passes.full_link && (passes.profile || (job->options.profiling_flags && !job->links));
    passes.record = job->options.record;
    workshop->plan->rules = job->rules;
    ir_module_start(workshop->module, job->module, job->step);
    add_inputs(workshop, job);
    if (job->links)
        ir_module_resolve_calls(workshop->module);
    if (job->links && passes.profile)
        load_profile(workshop, job, object);
    if (passes.record)
        list_trees(workshop, object->trees);
    object->cgscc_inlined = cgscc_run(workshop->cgscc, passes, &object->answers);
    object_take(object, workshop, job);
    return object;
}
