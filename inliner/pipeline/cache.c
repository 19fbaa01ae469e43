/*
 * What a pipeline takes from its earlier runs. The rule is the same at each level. A result is filed under a
 * cache key, which is a hash of the inputs that it copies or computes with. Thresholds and vetoes are not in
 * the key, since most changes to them change nothing: the result instead lists its dependencies on them,
 * which are checked.
 *
 *   - A whole run holds if its key does, and the dependencies of all its objects.
 *   - An object holds if the key of its job does, and its own dependencies.
 *   - A link job keeps its module as the sample loader left it. If only the CGSCC inliner's thresholds or
 *     vetoes have changed, the job starts from there.
 *   - Within a job that must be run, each function holds if it has a valid trace: of the sample loader
 *     (loader/traces.h), and of the CGSCC inliner (cgscc/trace.h).
 *   - Within a function that must be redone, every operation on a tree is memoised (tree/store.h).
 *
 * Trees are interned, so their addresses stand for their contents in a key. All is therefore forgotten
 * together.
 */
#include "inliner/pipeline/parts.h"
#include "inliner/plan/directives.h"
#include "inliner/rules_key.h"
#include "inliner/step_options.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/*
 * Beyond what a run took in empty stores, they may grow by this, and by the least that any such run has
 * taken. So one setting that inlines far more than the rest does not double its own memory.
 */
#define SPARE_STORE_BYTES ((size_t)48 << 20)

static bool is_cgscc_threshold(uint32_t param)
{
    return common_params[param].per_step && param != P_IMPORT_LIMIT && param != P_IMPORT_HOT_MULTIPLIER;
}

static bool is_in_run_key(uint32_t param)
{
    return !validity_covers(param) && !is_cgscc_threshold(param);
}

/* An object with decisions has all that a run for the totals needs. */
static bool allows_request(const struct object *object, const struct pipeline_request *request)
{
    if (request->detail == DETAIL_TOTALS)
        return true;
    return object->detail == request->detail &&
           (!object->loaded || shown_limits_equal(object->shown, shown_limits_of(request->rules)));
}

static bool objects_allow_rules(const struct pipeline_work *work)
{
    const struct pipeline_request *request = &work->request;
    for (size_t step = 0; step < G_N_ELEMENTS(work->jobs); step++) {
        for (uint32_t job = 0; job < work->job_counts[step]; job++) {
            const struct job_cache *cache = &work->jobs[step].at[job];
            const struct object *object = cache->objects[0];
            const struct rules rules = step_rules(
                request->rules, &work->graph->program->modules[cache->module], object->step == AT_LINK);
            if (!allows_request(object, request) ||
                !dependencies_allow_rules(&object->dependencies, &rules, request->detail == DETAIL_ALL))
                return false;
        }
    }
    return true;
}

bool cache_holds_run(struct pipeline_work *work, const struct pipeline_request *before, bool same_directives)
{
    const struct pipeline_request *now = &work->request;
    uint64_t run_key = rules_key(now->rules, is_in_run_key),
             thresholds_key = rules_key(now->rules, is_cgscc_threshold);
    bool holds = work->finished && same_directives && run_key == work->run_key && now->plan == before->plan &&
                 now->plan_version == before->plan_version && now->loader == before->loader &&
                 now->profiling_flags == before->profiling_flags &&
                 validity_holds(&work->validity, now->rules) &&
                 ((thresholds_key == work->thresholds_key && now->detail == DETAIL_TOTALS) ||
                  objects_allow_rules(work));
    work->run_key = run_key;
    work->thresholds_key = thresholds_key;
    return holds;
}

static uint64_t key_of_job(const struct job *job)
{
    const struct pipeline_request *request = job->request;
    const double others[] = {job->kind,
                             job->module,
                             request->plan != NULL,
                             request->profiling_flags,
                             job->rules.values[P_CGSCC],
                             job->rules.values[P_MAX_FRAME],
                             job->vetoes->len > 0}; /* Nothing is sought among none. */
    uint64_t loader = job_links(job->kind) ? (uintptr_t)request->loader : 0;
    return XXH3_64bits_withSeed(job->inputs->at, job->inputs->len * sizeof *job->inputs->at,
                                XXH3_64bits_withSeed(others, sizeof others, loader));
}

static bool allows_vetoes(struct worker *worker, const struct object *object, const DirectiveArray *vetoes)
{
    if (object->vetoes == vetoes)
        return true;
    if (worker->compared[0] != object->vetoes || worker->compared[1] != vetoes) {
        array_unref(worker->compared[0]);
        array_unref(worker->compared[1]);
        array_unref(worker->changed_vetoes);
        worker->compared[0] = array_ref(object->vetoes);
        worker->compared[1] = array_ref((DirectiveArray *)vetoes);
        worker->changed_vetoes = directives_changed(object->vetoes, vetoes);
    }
    return dependencies_allow_vetoes(&object->dependencies, worker->changed_vetoes);
}

static bool is_valid(const struct pipeline_work *work, struct worker *worker, const struct object *object,
                     const struct job *job)
{
    return allows_request(object, job->request) &&
           (!object->loaded || object->loader_key == work->loader_key) &&
           dependencies_allow_rules(&object->dependencies, &job->rules, job->request->detail == DETAIL_ALL) &&
           allows_vetoes(worker, object, job->vetoes);
}

/* Gives NULL for a run that reports decisions, which a loaded module lacks, and for a job's first run, which
 * may be its only one. */
static struct loaded_module *loaded_module_for(const struct pipeline_work *work, const struct job *job,
                                               uint64_t key, struct job_cache *cache)
{
    struct loaded_module *loaded = &cache->loaded;
    if (job->request->detail != DETAIL_TOTALS || !cache->objects[0] || !cache->objects[0]->loaded)
        return NULL;
    if (loaded->key != key || loaded->loader_key != work->loader_key ||
        !validity_holds(&loaded->validity, &job->rules))
        loaded->members.len = 0;
    loaded->key = key;
    loaded->loader_key = work->loader_key;
    return loaded;
}

bool cache_run_job(const struct pipeline_work *work, struct worker *worker, const struct job *job,
                   struct job_cache *cache)
{
    uint64_t key = key_of_job(job);
    /* Decisions take far more memory than the rest of an object. Two serve the two builds of a run under
     * max-frame. */
    int found = 0, kept = job->request->detail == DETAIL_TOTALS ? OBJECTS_PER_JOB : 2;
    while (found < OBJECTS_PER_JOB && !(cache->objects[found] && cache->objects[found]->key == key &&
                                        is_valid(work, worker, cache->objects[found], job)))
        found++;
    bool is_new = found == OBJECTS_PER_JOB;
    if (is_new) {
        struct object *made = worker_make(worker, job, loaded_module_for(work, job, key, cache));
        found = kept - 1;
        object_free(cache->objects[found]);
        cache->objects[found] = made;
        made->key = key;
        made->loader_key = work->loader_key;
        made->shown = shown_limits_of(job->request->rules);
    }
    struct object *object = cache->objects[found];
    for (; found > 0; found--)
        cache->objects[found] = cache->objects[found - 1];
    cache->objects[0] = object;
    DirectiveArray *before = object->vetoes;
    object->vetoes = array_ref((DirectiveArray *)job->vetoes);
    array_unref(before);
    return is_new;
}

void cache_trim(struct pipeline_work *work, bool always)
{
    size_t bytes = 0;
    for (size_t i = 0; i < MOST_WORKERS; i++)
        bytes += work->workers[i] ? work->workers[i]->module->store->bytes : 0;
    if (!work->most_bytes && work->has_planned) {
        work->least_run_bytes = work->least_run_bytes ? MIN(work->least_run_bytes, bytes) : bytes;
        work->most_bytes = bytes + work->least_run_bytes + SPARE_STORE_BYTES;
    }
    if (!always && (!work->most_bytes || bytes <= work->most_bytes))
        return;
    for (size_t step = 0; step < G_N_ELEMENTS(work->jobs); step++) {
        for (uint32_t job = 0; job < work->jobs[step].len; job++) {
            for (int i = 0; i < OBJECTS_PER_JOB; i++)
                object_free(work->jobs[step].at[job].objects[i]);
            array_clear(&work->jobs[step].at[job].loaded.members);
        }
        work->jobs[step].len = work->job_counts[step] = 0;
    }
    for (size_t i = 0; i < MOST_WORKERS; i++)
        if (work->workers[i])
            store_empty(work->workers[i]->module->store);
    work->has_planned = work->has_executed = work->finished = false;
    work->most_bytes = 0;
}
