#include "inliner/pipeline/parts.h"
#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"
#include "inliner/plan/stack.h"
#include "inliner/rules_key.h"

struct pipeline *pipeline_new(const struct graph *graph)
{
    uint32_t count = graph->program->function_count;
    struct pipeline *pipeline = g_new(struct pipeline, 1);
    struct pipeline_work *work = g_new(struct pipeline_work, 1);
    *work = (struct pipeline_work){pipeline,
                                   graph,
                                   .vetoes = array_new(DirectiveArray),
                                   .workers = {worker_new(graph)},
                                   .planned = g_new(struct ir_body, count + 1),
                                   .uses = array_new(UseArray),
                                   .symbols = g_new(struct symbol, count + 1),
                                   .first_request = g_new(uint32_t, count + 1),
                                   .planned_as = g_new(uint32_t, count + 1),
                                   .defined_in = g_new(uint32_t, count + 1),
                                   .pending = array_new(Uint32Array),
                                   .expansion = {.plan = plan_new(graph, PLAN_BUILD),
                                                 .trees = array_new(StartedTreeArray),
                                                 .instance_samples = array_new(DoubleArray)}};
    *pipeline = (struct pipeline){graph,
                                  &work->expansion.plan->rules,
                                  work->workers[0]->module->store,
                                  .bodies = array_new(ObjectBodyArray),
                                  .functions = g_new0(struct final_function, count + 1),
                                  .instance_work = array_new(InstanceWorkArray),
                                  .work = work};
    return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    struct pipeline_work *work = pipeline->work;
    cache_trim(work, true);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        worker_free(work->workers[i]);
    array_clear(&work->jobs[0]);
    array_clear(&work->jobs[1]);
    array_clear(&work->executed);
    plan_free(work->expansion.plan);
    void *arrays[] = {work->vetoes,
                      work->uses,
                      work->pending,
                      work->expansion.trees,
                      work->expansion.instance_samples,
                      pipeline->bodies,
                      pipeline->instance_work};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_unref(arrays[i]);
    void *blocks[] = {work->frame_floors,
                      work->planned,
                      work->symbols,
                      work->first_request,
                      work->planned_as,
                      work->defined_in,
                      work->expansion.roots,
                      work->expansion.flow_sites,
                      work,
                      pipeline->levels,
                      pipeline->functions};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
    g_free(pipeline);
}

void pipeline_forget(struct pipeline *pipeline)
{
    cache_trim(pipeline->work, true);
    pipeline->bodies->len = 0;
}

/* Gives whether they are those of the last run. */
static bool take_vetoes(struct pipeline_work *work)
{
    DirectiveArray *vetoes = array_resize(work->expansion.plan->vetoes, 0);
    const struct plan *plan = work->request.plan;
    if (plan)
        directives_normalize(array_append(vetoes, plan->vetoes->at, plan->vetoes->len));
    g_autoptr(Uint64Array) changed = directives_changed(work->vetoes, vetoes);
    if (changed->len) {
        array_unref(work->vetoes);
        work->vetoes = array_copy(vetoes);
        work->veto_filter = (struct key_filter){{0}};
        for (uint32_t i = 0; i < vetoes->len; i++)
            key_filter_add(&work->veto_filter, vetoes->at[i].key);
    }
    return !changed->len;
}

/* Gives whether the levels and the vetoes are those of the last run. */
static bool take_request(struct pipeline_work *work, const struct pipeline_request *request)
{
    struct pipeline *pipeline = work->pipeline;
    struct plan *built = work->expansion.plan;
    bool same_levels =
        pipeline->levels && built->rules.values[P_OPTIMIZE_FOR] == request->rules->values[P_OPTIMIZE_FOR];
    built->rules = *request->rules;
    built->rules.values[P_MAX_BLOAT] = INFINITY;
    built->step = built->rules.build.lto != LTO_NONE || work->graph->link_only ? AT_LINK : AT_COMPILE;
    work->request = *request;
    work->request.rules = &built->rules;
    same_levels &= !plan_copy_levels(built, request->plan);
    uint32_t count = work->graph->program->function_count;
    pipeline->levels = pipeline->levels ? pipeline->levels : g_new(uint8_t, count + 1);
    for (uint32_t f = 0; f < count && !same_levels; f++)
        pipeline->levels[f] = (uint8_t)plan_level(built, f);
    return take_vetoes(work) && same_levels;
}

static void start(struct pipeline_work *work)
{
    struct pipeline *pipeline = work->pipeline;
    const struct plan *plan = work->request.plan;
    pipeline->version++;
    work->builds++;
    work->loader_key = rules_loader_key(work->request.rules);
    pipeline->bodies->len = work->uses->len = 0;
    pipeline->cgscc_inlined = pipeline->link_inlined = pipeline->link_promoted = work->made = 0;
    pipeline->jobs = work->job_counts[0] = work->job_counts[1] = 0;
    work->finished = work->overflowed = false;
    work->validity = ALWAYS_VALID;
    for (uint32_t f = 0; f <= work->graph->program->function_count; f++)
        pipeline->functions[f].body = work->first_request[f] = work->defined_in[f] = NONE;
    for (uint32_t i = plan ? plan->import_requests->len : 0; i-- > 0;)
        work->first_request[plan->import_requests->at[i].function] = i;
    g_free(work->frame_floors);
    work->frame_floors = plan ? stack_floors(plan) : NULL;
}

static bool build(struct pipeline_work *work)
{
    struct pipeline *pipeline = work->pipeline;
    enum lto lto = work_build(work)->lto;
    start(work);
    compile_modules(work);
    uint32_t first = 0;
    if (lto != LTO_NONE && !work->overflowed) {
        resolve_symbols(work, 0, true);
        first = pipeline->bodies->len;
        (lto == LTO_THIN ? link_thin : link_full)(work);
    }
    if (work->overflowed)
        return false;
    resolve_symbols(work, first, false);
    for (uint32_t f = 0; f < work->graph->program->function_count; f++)
        pipeline->functions[f].linked = work->symbols[f].live && work->symbols[f].copies != NONE &&
                                        pipeline_body(pipeline, work->symbols[f].copies)->ir.tree;
    count_calls(work);
    return work->finished = true;
}

bool pipeline_run(struct pipeline *pipeline, const struct pipeline_request *request, struct error *err)
{
    struct pipeline_work *work = pipeline->work;
    const struct pipeline_request before = work->request;
    bool same_directives = take_request(work, request);
    pipeline->visits_run = pipeline->jobs_run = 0;
    if (request->detail != before.detail)
        work->expanded = 0;
    if (cache_holds_run(work, &before, same_directives))
        return true;
    work->expanded = 0;
    cache_trim(work, false);
    work->has_planned &= request->plan == before.plan && request->plan_version == before.plan_version &&
                         (request->detail == DETAIL_ALL) == (before.detail == DETAIL_ALL);
    if (build(work))
        return true;
    pipeline_forget(pipeline);
    return error_set(err,
                     "the build makes over %u calls by inlining, which is the limit; lower its "
                     "thresholds, or set cleanup=0",
                     plan_site_limit(work->graph));
}
