#include "inliner/pipeline/parts.h"
#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"
#include "inliner/plan/stack.h"

static GPtrArray *new_objects(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)object_free);
}

struct pipeline *pipeline_new(const struct graph *graph)
{
    uint32_t count = graph->program->function_count;
    struct pipeline *pipeline = g_new(struct pipeline, 1);
    *pipeline = (struct pipeline){.plan = plan_new(graph, PLAN_BUILD),
                                  .bodies = array_new(ObjectBodyArray),
                                  .trees = array_new(StartedTreeArray),
                                  .functions = g_new0(struct final_function, count + 1),
                                  .flow_sites = g_new(uint32_t, graph->flow_count + 1),
                                  .instance_samples = array_new(DoubleArray),
                                  .instance_work = array_new(InstanceWorkArray),
                                  .work = g_new(struct pipeline_work, 1)};
    *pipeline->work = (struct pipeline_work){.pipeline = pipeline,
                                             .plan = pipeline->plan,
                                             .objects = {new_objects(), new_objects()},
                                             .earlier.vetoes = array_new(DirectiveArray),
                                             .changed_vetoes = array_new(DirectiveArray),
                                             .uses = array_new(UseArray),
                                             .symbols = g_new(struct symbol, count + 1),
                                             .first_request = g_new(uint32_t, count + 1),
                                             .planned_as = g_new(uint32_t, count + 1),
                                             .defined_in = g_new(uint32_t, count + 1),
                                             .pending = array_new(Uint32Array)};
    return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    struct pipeline_work *work = pipeline->work;
    for (size_t i = 0; i < MOST_WORKSHOPS; i++)
        workshop_free(work->workshops[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(work->objects); i++)
        g_ptr_array_unref(work->objects[i]);
    array_unref(work->earlier.vetoes);
    array_unref(work->changed_vetoes);
    array_unref(work->uses);
    array_unref(work->pending);
    g_free(work->symbols);
    g_free(work->planned_as);
    g_free(work->defined_in);
    g_free(work->first_request);
    g_free(work);
    plan_free(pipeline->plan);
    array_unref(pipeline->bodies);
    array_unref(pipeline->trees);
    g_free(pipeline->functions);
    g_free(pipeline->flow_sites);
    array_unref(pipeline->instance_samples);
    array_unref(pipeline->instance_work);
    g_free(pipeline);
}

static void start(struct pipeline_work *work)
{
    struct pipeline *pipeline = work->pipeline;
    const ImportRequestArray *requests = work->planned->import_requests;
    plan_clear(work->plan);
    work->plan->rules = work->planned->rules;
    work->plan->rules.values[P_MAX_BLOAT] = INFINITY;
    array_resize(work->plan->vetoes, 0);
    directives_normalize(
        array_append(work->plan->vetoes, work->planned->vetoes->at, work->planned->vetoes->len));
    plan_copy_levels(work->plan, work->planned);
    array_resize(pipeline->bodies, 0);
    array_resize(pipeline->trees, 0);
    array_resize(work->uses, 0);
    pipeline->cgscc_inlined = pipeline->link_inlined = pipeline->link_promoted = work->made = 0;
    pipeline->jobs = pipeline->jobs_run = 0;
    for (uint32_t f = 0; f <= work->plan->graph->program->function_count; f++) {
        pipeline->functions[f] = (struct final_function){.body = NONE};
        work->first_request[f] = work->defined_in[f] = NONE;
    }
    for (guint i = requests->len; i-- > 0;)
        work->first_request[requests->at[i].function] = i;
    if (work->options.profile && !work->planned->annotated)
        plan_annotate(work->planned);
}

bool pipeline_run(struct pipeline *pipeline, struct plan *planned, struct pipeline_options options,
                  struct error *err)
{
    struct pipeline_work *work = pipeline->work;
    const struct graph *graph = planned->graph;
    work->planned = planned;
    work->options = options;
    start(work);
    g_autofree float *floors = work->plan->frame_floors = stack_floors(planned);
    compare_with_earlier_run(work);
    compile_modules(work);
    uint32_t first = 0;
    if (planned->rules.build.lto != LTO_NONE && !work->plan->overflowed) {
        resolve_symbols(work, 0, true);
        first = pipeline->bodies->len;
        (planned->rules.build.lto == LTO_THIN ? link_thin : link_full)(work);
    }
    work->plan->frame_floors = NULL;
    if (work->plan->overflowed)
        return error_set(err,
                         "the build makes over %u calls by inlining, which is the limit; lower its "
                         "thresholds, or set cleanup=0",
                         plan_site_limit(graph));
    resolve_symbols(work, first, false);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        pipeline->functions[f].linked =
            work->symbols[f].live && work->symbols[f].copies != NONE &&
            pipeline_body(pipeline, work->symbols[f].copies)->state.instance != NONE;
    count_calls(work);
    return true;
}
