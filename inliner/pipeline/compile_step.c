/* The compile step. The policy's plan stands for what its sample loader did. */
#include "inliner/pipeline/parts.h"
#include "inliner/plan/freeze.h"

uint32_t planned_tree(const struct pipeline_work *work, uint32_t function)
{
    const struct graph *graph = work->graph;
    const struct function *functions = graph->program->functions;
    uint32_t name = graph->functions[function].own_name, home = name == NONE ? NONE : graph->home[name];
    /* LLVM's loader has worked on each module's copy. Any other plan is a profile, which all copies share. */
    bool shared = !work->request.loader && home != NONE && functions[function].linkage != LINKAGE_LOCAL &&
                  functions[home].call_count == functions[function].call_count;
    return shared ? home : function;
}

static bool known_to_be_cold(const struct plan *plan, uint32_t function)
{
    const struct function *facts = plan_facts(plan, function);
    if (rules_flag(&plan->rules, P_SAMPLE_ACCURATE) || facts->flags & FUNCTION_ACCURATE)
        return !(facts->flags & FUNCTION_NO_PROFILE);
    return plan->rules.symbol_list && plan->graph->functions[function].own_name == NONE &&
           g_hash_table_contains(plan->graph->profile->symbols, facts->name);
}

static void take_plan(const struct pipeline_work *work, uint32_t function, struct input *input)
{
    uint32_t tree = planned_tree(work, function);
    const struct plan_function *planned = &work->request.plan->functions[tree];
    input->ir = work->planned[tree];
    input->planned_here =
        work->request.plan->scope == PLAN_MODULES &&
        graph_facts(work->graph, tree)->module == graph_facts(work->graph, function)->module;
    input->profiled = planned->profiled || known_to_be_cold(work->request.plan, function);
    input->entry_count = planned->profiled ? planned->entry_count : 0;
}

/* Whether each module follows the trees that were planned for it, and so has every body that they inline. */
static bool plans_each_module(const struct pipeline_work *work)
{
    return work->request.plan->scope == PLAN_MODULES &&
           (work->request.loader || work->graph->program->module_count == 1);
}

/*
 * A function that the policy has inlined at every call is dead, and leaving it out saves copying its tree. It
 * must stay if the plan is for a whole LTO build: copying such a plan inlines a call only if the callee is
 * still in the module.
 */
static bool is_dead(const struct pipeline_work *work, uint32_t function)
{
    if (!work->request.plan)
        return false;
    const struct plan_function *planned = &work->request.plan->functions[function];
    return plans_each_module(work) && linkage_discardable(planned->linkage) && !planned->uses;
}

static void list_inputs(const struct pipeline_work *work, const void *data G_GNUC_UNUSED, uint32_t module,
                        InputArray *inputs)
{
    const struct graph *graph = work->graph;
    const struct function *functions = graph->program->functions;
    struct span entries = graph->program->modules[module].functions;
    if (!graph_simulates(graph, module))
        return;
    for (uint32_t f = entries.first; f < span_end(entries); f++) {
        if (functions[f].linkage == LINKAGE_DECLARED || function_is_alias(graph->program, f) ||
            (functions[f].variants && is_dead(work, f)))
            continue;
        struct input input = input_of(work, graph->functions[f].body, functions[f].linkage);
        if (functions[f].variants && work->request.plan)
            take_plan(work, f, &input);
        array_push(inputs, input);
    }
    /* A body stays for as long as any name for it. */
    for (uint32_t f = entries.first; f < span_end(entries); f++) {
        struct input input = input_of(work, graph->functions[f].body, LINKAGE_EXTERNAL);
        input.other_name = true;
        if (functions[f].linkage == LINKAGE_EXTERNAL && function_is_alias(graph->program, f))
            array_push(inputs, input);
    }
}

struct frozen {
    uint64_t digest;
    struct ir_body body;
};

static struct ir_body freeze_function(const struct pipeline_work *work, uint32_t function)
{
    const struct plan *plan = work->request.plan;
    struct tree_store *store = work->pipeline->store;
    uint64_t digest = plan->functions[function].digest;
    if (!digest || !plans_each_module(work))
        return plan_freeze(plan, function, store, !plans_each_module(work));
    struct frozen *latest = (struct frozen *)store_table(
                                store, TABLE_PLANNED, work->graph->program->function_count, sizeof *latest) +
                            function;
    if (latest->digest != digest)
        *latest = (struct frozen){digest, plan_freeze(plan, function, store, false)};
    return latest->body;
}

static void freeze_plan(struct pipeline_work *work)
{
    const struct plan *plan = work->request.plan;
    work->pipeline->store->omits_reasons = work->request.detail != DETAIL_ALL;
    for (uint32_t f = 0; f < work->graph->program->function_count; f++) {
        bool needed = (plan->functions[f].profiled || plan->functions[f].changes) && !is_dead(work, f);
        work->planned[f] = needed ? freeze_function(work, f) : (struct ir_body){0};
    }
    work->has_planned = true;
}

void compile_modules(struct pipeline_work *work)
{
    static const enum job_kind kinds[] = {
        [LTO_NONE] = JOB_COMPILE, [LTO_THIN] = JOB_THIN_PRELINK, [LTO_FULL] = JOB_FULL_PRELINK};
    if (work->request.plan && !work->has_planned)
        freeze_plan(work);
    run_step(work, &(struct step_jobs){kinds[work_build(work)->lto], work->graph->program->module_count,
                                       .list_inputs = list_inputs});
}
