/*
 * Runs one step's jobs side by side, and adds their objects to the pipeline in the modules' order. An object
 * of the run before is taken again if its job would come to the same.
 */
#include "inliner/pipeline/parts.h"
#include "inliner/plan/directives.h"
#include "inliner/step_options.h"

#include <omp.h>
#include <stdatomic.h>

/* Settings that differ in these share no object. */
static bool same_passes(const struct pipeline_work *work, const struct rules *rules)
{
    const struct earlier_run *earlier = &work->earlier;
    const double *before = earlier->rules.values, *now = rules->values;
    return earlier->options.loader == work->options.loader &&
           earlier->options.profile == work->options.profile &&
           earlier->options.record == work->options.record && earlier->scope == work->planned->scope &&
           before[P_CGSCC] == now[P_CGSCC] && before[P_MAX_FRAME] == now[P_MAX_FRAME] &&
           earlier->options.profiling_flags == work->options.profiling_flags &&
           !earlier->vetoes->len == !work->plan->vetoes->len; /* Nothing is sought among none. */
}

static bool same_loader(const struct rules *a, const struct rules *b)
{
    bool same = a->hot_count == b->hot_count && a->cold_count == b->cold_count;
    for (int i = 0; i < COMMON_PARAM_COUNT; i++)
        same &= common_params[i].phase != PARAM_LOADER || a->values[i] == b->values[i];
    return same;
}

void forget_objects(struct pipeline_work *work)
{
    for (size_t i = 0; i < G_N_ELEMENTS(work->objects); i++)
        g_ptr_array_set_size(work->objects[i], 0);
}

void compare_with_earlier_run(struct pipeline_work *work)
{
    struct earlier_run *earlier = &work->earlier;
    const struct plan *plan = work->plan;
    if (!work->options.keep || !same_passes(work, &plan->rules))
        forget_objects(work);
    work->same_loader = same_loader(&earlier->rules, &plan->rules);
    array_unref(work->changed_vetoes);
    work->changed_vetoes = directives_changed(earlier->vetoes, plan->vetoes);
    array_unref(earlier->vetoes);
    *earlier =
        (struct earlier_run){plan->rules, work->options, work->planned->scope, array_copy(plan->vetoes)};
}

static bool still_holds(const struct pipeline_work *work, const struct object *object, const struct job *job,
                        uint64_t digest)
{
    return object && object->digest == digest && (work->same_loader || !object->loaded) &&
           answers_hold(&object->answers, &job->rules, work->changed_vetoes, work->options.record);
}

/* Gives whether the object is new. */
static bool run_job(const struct pipeline_work *work, const struct step_jobs *jobs, uint32_t index,
                    struct workshop *workshop, struct object **object)
{
    struct job job = jobs->common;
    job.module = job.passes.full_link ? NONE : index;
    job.options = work->options;
    const struct module *modules = work->plan->graph->program->modules;
    job.rules = step_rules(&work->plan->rules, &modules[jobs->modules ? jobs->modules[index] : index],
                           job.step == AT_LINK);
    job.planned = work->planned;
    job.built = work->plan;
    job.inputs = array_resize(workshop->inputs, 0);
    jobs->list_inputs(work, jobs->data, index, workshop->inputs);
    uint64_t digest = work->options.keep ? workshop_digest(workshop, &job) : 0;
    if (still_holds(work, *object, &job, digest))
        return false;
    object_free(*object);
    *object = workshop_make(workshop, &job);
    (*object)->digest = digest;
    return true;
}

static void make_objects(struct pipeline_work *work, const struct step_jobs *jobs, struct span round,
                         struct object **objects)
{
    const uint64_t limit = plan_site_limit(work->plan->graph);
    _Atomic uint64_t made = work->made;
    atomic_uint fresh = 0;
#pragma omp parallel num_threads(CLAMP(MIN(omp_get_max_threads(), (int)round.count), 1, MOST_WORKSHOPS))
    {
        struct workshop **workshop = &work->workshops[omp_get_thread_num()];
        *workshop = *workshop ? *workshop : workshop_new(work->plan->graph);
        workshop_start(*workshop, work->plan);
#pragma omp for schedule(dynamic)
        for (uint32_t i = round.first; i < span_end(round); i++) {
            if (made > limit)
                continue;
            fresh += run_job(work, jobs, i, *workshop, &objects[i]);
            made += objects[i]->made;
        }
    }
    work->made = made;
    work->plan->overflowed = made > limit;
    work->pipeline->jobs += round.count;
    work->pipeline->jobs_run += fresh;
}

static void add_bodies(struct pipeline_work *work, const struct object *object, uint32_t first_instance,
                       bool requests)
{
    for (guint i = 0; i < object->bodies->len; i++) {
        struct object_body body = object->bodies->at[i];
        uint32_t first_use = work->uses->len;
        if (body.uses.count)
            array_append(work->uses, &object->uses->at[body.uses.first], body.uses.count);
        if (body.state.instance != NONE) {
            body.state.instance += first_instance;
            if (requests)
                add_requests(work, body.function);
        }
        body.uses = (struct span){first_use, work->uses->len - first_use};
        array_push(work->pipeline->bodies, body);
    }
}

static void add_object(struct pipeline_work *work, struct object *object, bool requests)
{
    struct pipeline *pipeline = work->pipeline;
    uint32_t first_instance = forest_plant(&object->forest, work->plan, work->options.keep);
    add_bodies(work, object, first_instance, requests);
    for (guint i = 0; i < object->trees->len; i++) {
        struct started_tree tree = object->trees->at[i];
        tree.instance += first_instance;
        array_push(pipeline->trees, tree);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(object->leeway); i++)
        work->plan->leeway[i] = leeway_of_both(work->plan->leeway[i], object->leeway[i]);
    pipeline->cgscc_inlined += object->cgscc_inlined;
    pipeline->link_inlined += object->link_inlined;
    pipeline->link_promoted += object->link_promoted;
}

static void run_round(struct pipeline_work *work, const struct step_jobs *jobs, struct span round,
                      struct object **objects)
{
    make_objects(work, jobs, round, objects);
    bool requests = jobs->common.passes.thin_prelink && work->options.profile;
    for (uint32_t i = round.first; i < span_end(round) && !work->plan->overflowed; i++) {
        if (requests)
            start_requests(work, i);
        add_object(work, objects[i], requests);
        if (!work->options.keep)
            g_clear_pointer(&objects[i], object_free);
    }
}

/* Objects that are not kept are made in rounds, so that few are in memory beside their copies. */
void run_step(struct pipeline_work *work, const struct step_jobs *jobs)
{
    enum { ROUNDS = 8, LEAST_ROUND = 32 };
    GPtrArray *objects = work->objects[jobs->common.links];
    g_ptr_array_set_size(objects, (int)jobs->count);
    work->plan->step = jobs->common.step;
    uint32_t most = work->options.keep ? jobs->count : MAX(jobs->count / ROUNDS, LEAST_ROUND);
    for (uint32_t first = 0; first < jobs->count && !work->plan->overflowed; first += most)
        run_round(work, jobs, (struct span){first, MIN(most, jobs->count - first)},
                  (struct object **)objects->pdata);
    if (work->plan->overflowed)
        forget_objects(work);
}
