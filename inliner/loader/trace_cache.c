/* Finds a function's valid trace, or records a new one. */
#include "callgraph/containers/hash.h"
#include "inliner/loader/trace_parts.h"
#include "inliner/rules_key.h"

/* A search for a valid trace gives up after this many with the same cache key. */
enum { MOST_TRIED = 12 };

/* The compile step's store may grow to this many times what the first run took, and by this many bytes. */
enum { STORE_GROWTH = 4, LEAST_STORE_BYTES = 8 << 20 };

/* Applies a macro to a pointer to each array of a trace. */
#define FOR_EACH_ARRAY(APPLY, trace)                                                                         \
    APPLY(&(trace)->contexts.nodes);                                                                         \
    APPLY(&(trace)->contexts.runs);                                                                          \
    APPLY(&(trace)->contexts.merges);                                                                        \
    APPLY(&(trace)->actions);                                                                                \
    APPLY(&(trace)->counts);                                                                                 \
    APPLY(&(trace)->value_profiles);                                                                         \
    APPLY(&(trace)->requests);                                                                               \
    APPLY(&(trace)->uses);                                                                                   \
    APPLY(&(trace)->closed_names)

struct loader_traces *loader_traces_new(const struct plan *plan)
{
    struct loader_traces *traces = g_new0(struct loader_traces, 1);
    traces->store = plan->host ? plan->host->store : store_new(plan->graph, plan->scope);
    traces->modules = plan->host ? NULL : g_new0(struct module_run, plan->graph->program->module_count + 1);
    return traces;
}

void loader_traces_free(struct loader_traces *traces)
{
    if (!traces)
        return;
    FOR_EACH_ARRAY(array_clear, &traces->recorded);
    for (uint32_t m = 0; traces->modules && m < traces->store->graph->program->module_count; m++)
        array_clear(&traces->modules[m].traces);
    if (traces->modules)
        store_free(traces->store);
    g_free(traces->modules);
    g_free(traces);
}

void loader_traces_start(struct loader *loader)
{
    struct loader_traces *traces = loader->traces;
    traces->rules_key = HASH_OF(rules_loader_key(&loader->plan->rules), loader->prioritized) | 1;
    if (!traces->modules)
        return;
    if (!traces->most_bytes && traces->store->bytes)
        traces->most_bytes = (STORE_GROWTH * traces->store->bytes) + LEAST_STORE_BYTES;
    if (traces->store->bytes <= traces->most_bytes)
        return;
    store_empty(traces->store);
    for (uint32_t m = 0; m < loader->plan->graph->program->module_count; m++)
        traces->modules[m].rules_key = 0;
}

/* --- Replaying --- */

/* A module's loader reads nothing of the others, so each trace finds what the ones before it left last time.
 */
bool loader_replay_module(struct loader *loader, uint32_t index)
{
    struct loader_traces *traces = loader->traces;
    struct plan *plan = loader->plan;
    if (!traces->modules)
        return false;
    struct module_run *module = traces->module = &traces->modules[index];
    if (module->rules_key != traces->rules_key || !validity_holds(&module->validity, &plan->rules)) {
        *module = (struct module_run){traces->rules_key, ALWAYS_VALID, *array_resize(&module->traces, 0)};
        return false;
    }
    for (uint32_t i = 0; i < module->traces.len && !plan->overflowed; i++)
        compile_repeat(plan, module->traces.at[i]);
    validity_narrow(&plan->validity, &module->validity);
    return true;
}

static void use_trace(const struct loader *loader, const struct loader_trace *trace)
{
    struct module_run *module = loader->traces->module;
    validity_narrow(&loader->plan->validity, &trace->validity);
    if (!module)
        return;
    array_push(&module->traces, trace);
    validity_narrow(&module->validity, &trace->validity);
}

bool loader_replay(struct loader *loader)
{
    struct loader_traces *traces = loader->traces;
    struct plan *plan = loader->plan;
    traces->key = (struct cache_key){
        .detail = HASH_OF(traces->rules_key, tracker_base_key(loader->tracker, loader->base),
                          plan->host ? link_body_key(plan, loader->function) : 0),
        loader->function,
        .kind = CACHED_LOADER_TRACES};
    const struct loader_trace **latest = store_find(traces->store, &traces->key),
                              *trace = latest ? *latest : NULL;
    for (int tried = 0; trace && tried < MOST_TRIED; tried++, trace = trace->older) {
        if (validity_holds(&trace->validity, &plan->rules) &&
            tracker_log_holds(loader->tracker, &trace->contexts) &&
            (plan->host ? link_repeat : compile_repeat)(plan, trace)) {
            tracker_replay(loader->tracker, &trace->contexts);
            use_trace(loader, trace);
            return true;
        }
    }
    return false;
}

/* --- Recording --- */

#define EMPTY(array) (void)array_resize(array, 0)

void loader_start_trace(struct loader *loader)
{
    struct loader_traces *traces = loader->traces;
    struct plan *plan = loader->plan;
    FOR_EACH_ARRAY(EMPTY, &traces->recorded);
    traces->recorded.function = loader->function;
    traces->recorded.contexts.incomplete = false;
    traces->started = (struct plan_ends){plan->site_count, plan->instance_count, plan->value_profiles->len,
                                         plan->import_requests->len};
    traces->plan_validity = plan->validity;
    plan->validity = ALWAYS_VALID;
    tracker_start_log(loader->tracker, &traces->recorded.contexts);
}

void loader_trace_callee(const struct loader *loader, uint32_t function)
{
    if (loader->traces && function != NONE)
        array_push(
            &loader->traces->recorded.actions,
            (struct action){compile_callee_key(loader->plan, function), function, .kind = ACTION_READ});
}

void loader_trace_inlining(const struct loader *loader, uint32_t index)
{
    const struct site *site = &loader->plan->sites[index];
    if (loader->traces)
        array_push(&loader->traces->recorded.actions,
                   (struct action){compile_callee_key(loader->plan, site->callee), NONE, index, ACTION_INLINE,
                                   site->distribution_factor});
}

void loader_trace_promotion(const struct loader *loader, uint32_t indirect, uint32_t target)
{
    if (loader->traces)
        array_push(&loader->traces->recorded.actions,
                   (struct action){0, target, indirect, .kind = ACTION_PROMOTE});
}

#define KEEP(array) STORE_ELEMENTS(traces->store, array)

static const struct loader_trace *store_trace(struct loader_traces *traces)
{
    struct loader_trace *trace = store_copy(traces->store, &traces->recorded, sizeof *trace);
    FOR_EACH_ARRAY(KEEP, trace);
    const struct loader_trace **latest = store_find(traces->store, &traces->key);
    trace->older = latest ? *latest : NULL;
    latest = latest ? latest : store_add(traces->store, &traces->key, sizeof *latest);
    return *latest = trace;
}

void loader_finish_trace(struct loader *loader)
{
    struct loader_traces *traces = loader->traces;
    struct loader_trace *trace = &traces->recorded;
    struct plan *plan = loader->plan;
    tracker_stop_log(loader->tracker);
    trace->validity = plan->validity;
    validity_narrow(&plan->validity, &traces->plan_validity);
    (plan->host ? link_record : compile_record)(loader, trace);
    if (!trace->contexts.incomplete && !plan->overflowed)
        use_trace(loader, store_trace(traces));
    else if (traces->module)
        traces->module->rules_key = 0;
}
