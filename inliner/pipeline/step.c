/* Runs one step's jobs side by side, and adds their objects to the pipeline in the modules' order. */
#include "inliner/pipeline/parts.h"
#include "inliner/step_options.h"

#include <omp.h>
#include <stdatomic.h>

/* Gives whether the job's object had to be made. */
static bool run_job(const struct pipeline_work *work, const struct step_jobs *jobs, uint32_t index,
                    struct worker *worker, struct job_cache *cache)
{
    enum lto_step step = job_links(jobs->kind) || work->graph->link_only ? AT_LINK : AT_COMPILE;
    cache->module = jobs->modules ? jobs->modules[index] : index;
    const struct job job = {
        jobs->kind,
        jobs->kind == JOB_FULL_LINK ? NONE : index,
        step,
        step_rules(work->request.rules, &work->graph->program->modules[cache->module], step == AT_LINK),
        &work->request,
        work->vetoes,
        &work->veto_filter,
        array_resize(worker->inputs, 0),
        work_repeats(work)};
    jobs->list_inputs(work, jobs->data, index, worker->inputs);
    return cache_run_job(work, worker, &job, cache);
}

/* The threads that run one step. Thread i takes the jobs i, i + size, i + 2 * size and so on. */
struct team {
    struct pipeline_work *work;
    const struct step_jobs *jobs;
    struct job_cache *caches;
    uint32_t size;
    uint64_t limit; /* for `made` */
    _Atomic uint64_t made, visits;
    atomic_uint fresh;
};

/* One thread's part of the step. */
struct share {
    struct team *team;
    uint32_t worker;
};

/* A job always goes to the same worker, whose store has the trees of its earlier runs. */
static void *run_share(void *data)
{
    const struct share *share = data;
    struct team *team = share->team;
    struct worker **worker = &team->work->workers[share->worker];
    *worker = *worker ? *worker : worker_new(team->work->graph);
    for (uint32_t i = share->worker; i < team->jobs->count && team->made <= team->limit; i += team->size) {
        bool is_new = run_job(team->work, team->jobs, i, *worker, &team->caches[i]);
        team->fresh += is_new;
        team->visits += is_new ? team->caches[i].objects[0]->visits_run : 0;
        team->made += team->caches[i].objects[0]->made;
    }
    return NULL;
}

/*
 * The number of threads comes from OpenMP, but the threads do not. OpenMP's threads spin while they wait, and
 * in a search, where few jobs have any work, they would wait most of the time.
 */
static void make_objects(struct pipeline_work *work, const struct step_jobs *jobs, struct job_cache *caches)
{
    uint32_t spare = omp_in_parallel() ? 1 : (uint32_t)omp_get_max_threads();
    struct team team = {work,
                        jobs,
                        caches,
                        CLAMP(MIN(spare, jobs->count), 1, MOST_WORKERS),
                        work->workers[0]->module->budget.limit,
                        .made = work->made};
    struct share shares[MOST_WORKERS] = {{&team, 0}};
    GThread *threads[MOST_WORKERS] = {NULL};
    for (uint32_t i = 1; i < team.size; i++) {
        shares[i] = (struct share){&team, i};
        threads[i] = g_thread_new(NULL, run_share, &shares[i]);
    }
    run_share(shares);
    for (uint32_t i = 1; i < team.size; i++)
        g_thread_join(threads[i]);
    work->made = team.made;
    work->overflowed = team.made > team.limit;
    work->pipeline->jobs += jobs->count;
    work->pipeline->jobs_run += team.fresh;
    work->pipeline->visits_run += team.visits;
}

static void add_object(struct pipeline_work *work, const struct object *object, bool requests)
{
    struct pipeline *pipeline = work->pipeline;
    if (requests)
        start_requests(work, object->module);
    for (uint32_t i = 0; i < object->bodies.len; i++) {
        struct object_body body = object->bodies.at[i];
        uint32_t first_use = work->uses->len;
        if (body.uses.count)
            array_append(work->uses, &object->uses.at[body.uses.first], body.uses.count);
        if (requests && body.ir.tree)
            add_requests(work, object->module, body.function);
        body.uses = (struct span){first_use, work->uses->len - first_use};
        array_push(pipeline->bodies, body);
    }
    validity_narrow(&work->validity, &object->dependencies.validity);
    pipeline->cgscc_inlined += object->cgscc_inlined;
    pipeline->link_inlined += object->link_inlined;
    pipeline->link_promoted += object->link_promoted;
}

void run_step(struct pipeline_work *work, const struct step_jobs *jobs)
{
    JobCacheArray *caches = &work->jobs[job_links(jobs->kind)];
    array_resize_zeroed(caches, MAX(caches->len, jobs->count));
    work->job_counts[job_links(jobs->kind)] = jobs->count;
    make_objects(work, jobs, caches->at);
    for (uint32_t i = 0; i < jobs->count && !work->overflowed; i++)
        add_object(work, caches->at[i].objects[0], jobs->kind == JOB_THIN_PRELINK && work->request.plan);
}
