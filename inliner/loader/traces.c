#include "inliner/loader/traces.h"

#include "callgraph/support/hash.h"
#include "inliner/loader/tracker_log.h"

enum { TRACES_PER_FUNCTION = 6 };

/*
 * A trace numbers sites as the plan would if no other function had any inlined: those of the function's root
 * keep their numbers, and its new ones follow all the roots'.
 */
struct action {
    uint64_t key; /* for ACTION_PRICE, from key_of_callee(); for ACTION_PROMOTE, the target */
    uint32_t site;
    uint8_t action; /* an enum loader_action */
    uint8_t distribution_factor;
};
DEFINE_ARRAY(ActionArray, struct action);

/* What the loader has written on a site. It has no padding, so that it can be hashed. */
struct site_counts {
    uint32_t site, count;
    uint32_t targets; /* in the trace's `value_profiles`, or NONE */
    uint16_t counted, distribution_factor;
};
DEFINE_ARRAY(SiteCountsArray, struct site_counts);

/* The arrays of a trace in the cache lie in the same block of memory, after it. */
struct trace {
    uint64_t key; /* of the rules and the base profile */
    struct validity validity;
    struct tracker_log contexts;
    ActionArray actions;
    SiteCountsArray counts;
    ValueProfileArray value_profiles;
    ImportRequestArray requests;
    uint64_t entry_count, digest;
    uint32_t function;
};
DEFINE_ARRAY(TracePointerArray, struct trace *);

/* A module's last run. Its traces stay in the cache until its next. */
struct module_run {
    uint64_t rules_key; /* 0 if some function has no trace */
    struct validity validity;
    TracePointerArray traces;
};

/* The lengths of the plan's arrays when a function was started. */
struct plan_ends {
    uint32_t sites, value_profiles, requests;
};

struct loader_traces {
    struct trace *(*of_function)[TRACES_PER_FUNCTION]; /* the latest to be used first */
    struct module_run *modules, *module;               /* all, and the present one */
    uint32_t function_count, module_count;

    uint64_t rules_key;
    struct plan_ends ends;
    struct trace recorded;
    struct validity plan_validity; /* While a trace is recorded, the plan's own is here. */
};

#define TRACE_ARRAYS(trace)                                                                                  \
    {ARRAY_OF((trace)->contexts.nodes), ARRAY_OF((trace)->actions),       ARRAY_OF((trace)->counts),         \
     ARRAY_OF((trace)->contexts.runs),  ARRAY_OF((trace)->contexts.merges), ARRAY_OF((trace)->value_profiles), \
     ARRAY_OF((trace)->requests)}
#define ARRAY_OF(array) {&(array).any, ARRAY_ELEMENT_SIZE(&(array))}

struct trace_array {
    struct any_array *array;
    size_t element_size;
};

struct loader_traces *loader_traces_new(const struct program *program)
{
    struct loader_traces *traces = g_new(struct loader_traces, 1);
    *traces = (struct loader_traces){g_malloc0_n(program->function_count + 1, sizeof *traces->of_function),
                                     g_new0(struct module_run, program->module_count + 1),
                                     .function_count = program->function_count,
                                     .module_count = program->module_count};
    return traces;
}

void loader_traces_free(struct loader_traces *traces)
{
    if (!traces)
        return;
    const struct trace_array arrays[] = TRACE_ARRAYS(&traces->recorded);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i].array);
    for (uint32_t f = 0; f < traces->function_count; f++)
        for (int i = 0; i < TRACES_PER_FUNCTION; i++)
            g_free(traces->of_function[f][i]);
    for (uint32_t m = 0; m < traces->module_count; m++)
        array_clear(&traces->modules[m].traces);
    g_free((void *)traces->of_function);
    g_free(traces->modules);
    g_free(traces);
}

static uint32_t root_site_count(const struct plan *plan)
{
    const struct instance *last = &plan->instances[plan->graph->program->function_count - 1];
    return last->first_site + last->call_count;
}

static struct plan_ends ends_of(const struct plan *plan)
{
    return (struct plan_ends){plan->site_count, plan->value_profiles->len, plan->import_requests->len};
}

/* All that the price of a call depends on, besides what the function's own earlier actions have done. */
static uint64_t key_of_callee(const struct plan *plan, uint32_t site)
{
    uint32_t function = plan->sites[site].callee;
    const struct plan_function *callee = function == NONE ? NULL : &plan->functions[function];
    if (!callee)
        return 0;
    return (callee->changes ? callee->digest : 0) ^ (callee->linkage == LINKAGE_LOCAL && callee->uses == 1);
}

/* --- Replaying --- */

/* Gives false if a price would differ. */
static bool repeat_actions(struct plan *plan, const struct trace *trace, uint32_t roots, uint32_t shift)
{
    for (uint32_t i = 0; i < trace->actions.len; i++) {
        const struct action *action = &trace->actions.at[i];
        uint32_t site = action->site < roots ? action->site : action->site + shift;
        if (action->action == ACTION_PROMOTE) {
            plan_promote(plan, site, (uint32_t)action->key);
        } else if (action->action == ACTION_INLINE) {
            plan->sites[site].distribution_factor = action->distribution_factor;
            if (plan_inline(plan, site, BODY_CURRENT) == NONE)
                return false;
        } else if (key_of_callee(plan, site) != action->key) {
            return false;
        }
    }
    return true;
}

/* Gives false, and leaves the plan as it was, if a price would differ. */
static bool repeat(struct plan *plan, const struct trace *trace)
{
    const struct checkpoint checkpoint = plan_checkpoint(plan);
    uint32_t roots = root_site_count(plan), shift = plan->site_count - roots;
    if (!repeat_actions(plan, trace, roots, shift)) {
        plan_rollback(plan, checkpoint);
        return false;
    }
    for (uint32_t i = 0; i < trace->counts.len; i++) {
        const struct site_counts *counts = &trace->counts.at[i];
        struct site *site = &plan->sites[counts->site < roots ? counts->site : counts->site + shift];
        site->count = counts->count;
        site->counted = counts->counted;
        site->distribution_factor = (uint8_t)counts->distribution_factor;
        site->targets = counts->targets == NONE ? NONE : plan->value_profiles->len + counts->targets;
    }
    array_append(plan->value_profiles, trace->value_profiles.at, trace->value_profiles.len);
    array_append(plan->import_requests, trace->requests.at, trace->requests.len);
    struct plan_function *function = &plan->functions[trace->function];
    function->profiled = true;
    function->entry_count = trace->entry_count;
    function->digest = trace->digest;
    validity_narrow(&plan->validity, &trace->validity);
    return true;
}

/* A module's loader reads nothing of the others, so each trace finds what the ones before it left last time. */
bool loader_replay_module(struct loader *loader, uint32_t index)
{
    struct loader_traces *traces = loader->traces;
    struct plan *plan = loader->plan;
    struct module_run *module = traces->module = &traces->modules[index];
    traces->rules_key = HASH_OF(rules_loader_key(&plan->rules), loader->prioritized) | 1;
    if (module->rules_key != traces->rules_key || !validity_holds(&module->validity, &plan->rules)) {
        *module = (struct module_run){traces->rules_key, ALWAYS_VALID, *array_resize(&module->traces, 0)};
        return false;
    }
    for (uint32_t i = 0; i < module->traces.len && !plan->overflowed; i++)
        repeat(plan, module->traces.at[i]);
    return true;
}

/* Puts a trace first, in the place of the one at `from`. */
static void use_trace(struct loader_traces *traces, struct trace *trace, int from)
{
    struct trace **all = traces->of_function[trace->function];
    for (; from > 0; from--)
        all[from] = all[from - 1];
    all[0] = trace;
    array_push(&traces->module->traces, trace);
    validity_narrow(&traces->module->validity, &trace->validity);
}

static uint64_t key_of_start(const struct loader *loader)
{
    return HASH_OF(loader->traces->rules_key, tracker_base_key(loader->tracker, loader->base));
}

bool loader_replay(struct loader *loader)
{
    struct trace **all = loader->traces->of_function[loader->function];
    uint64_t key = key_of_start(loader);
    for (int i = 0; i < TRACES_PER_FUNCTION && all[i]; i++) {
        if (all[i]->key == key && validity_holds(&all[i]->validity, &loader->plan->rules) &&
            tracker_log_holds(loader->tracker, &all[i]->contexts) && repeat(loader->plan, all[i])) {
            tracker_replay(loader->tracker, &all[i]->contexts);
            use_trace(loader->traces, all[i], i);
            return true;
        }
    }
    return false;
}

/* --- Recording --- */

void loader_start_trace(struct loader *loader)
{
    struct loader_traces *traces = loader->traces;
    struct trace *trace = &traces->recorded;
    const struct trace_array arrays[] = TRACE_ARRAYS(trace);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        arrays[i].array->len = 0;
    trace->key = key_of_start(loader);
    trace->function = loader->function;
    trace->digest = loader->function;
    trace->contexts.incomplete = false;
    traces->ends = ends_of(loader->plan);
    traces->plan_validity = loader->plan->validity;
    loader->plan->validity = ALWAYS_VALID;
    tracker_start_log(loader->tracker, &trace->contexts);
}

static uint32_t traced_site(const struct loader *loader, uint32_t site)
{
    uint32_t first = loader->traces->ends.sites;
    return site < first ? site : site - first + root_site_count(loader->plan);
}

void loader_trace(const struct loader *loader, enum loader_action action, uint32_t index)
{
    if (!loader->traces)
        return;
    const struct plan *plan = loader->plan;
    struct trace *trace = &loader->traces->recorded;
    const struct site *site = &plan->sites[index];
    uint64_t key = key_of_callee(plan, index);
    if (action == ACTION_PROMOTE) {
        key = site->callee;
        index = plan->instances[site->instance].first_site + site->call;
    }
    const struct action traced = {key, traced_site(loader, index), (uint8_t)action, site->distribution_factor};
    array_push(&trace->actions, traced);
    if (action != ACTION_PRICE)
        trace->digest = HASH_OF(trace->digest, traced.key, (uint64_t)traced.site << 8 | traced.action);
}

static void record_counts(const struct loader *loader, struct span sites)
{
    struct loader_traces *traces = loader->traces;
    for (uint32_t i = sites.first; i < span_end(sites); i++) {
        const struct site *site = &loader->plan->sites[i];
        if (site->counted || site->is_promotion)
            array_push(&traces->recorded.counts,
                       (struct site_counts){traced_site(loader, i), site->count,
                                            site->targets == NONE ? NONE : site->targets - traces->ends.value_profiles,
                                            site->counted, site->distribution_factor});
    }
}

static struct trace *pack(struct trace *from)
{
    const struct trace_array sources[] = TRACE_ARRAYS(from);
    size_t size = sizeof *from;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        size += sources[i].array->len * sources[i].element_size;
    struct trace *trace = memcpy(g_malloc(size), from, sizeof *from);
    const struct trace_array arrays[] = TRACE_ARRAYS(trace);
    char *end = (char *)(trace + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        arrays[i].array->at = end;
        if (sources[i].array->len)
            end = mempcpy(end, sources[i].array->at, sources[i].array->len * sources[i].element_size);
    }
    return trace;
}

void loader_finish_trace(struct loader *loader)
{
    struct loader_traces *traces = loader->traces;
    struct trace *trace = &traces->recorded;
    struct plan *plan = loader->plan;
    const struct plan_ends from = traces->ends, to = ends_of(plan);
    const struct instance *root = &plan->instances[loader->function];
    tracker_stop_log(loader->tracker);
    trace->validity = plan->validity;
    validity_narrow(&plan->validity, &traces->plan_validity);
    record_counts(loader, (struct span){root->first_site, root->call_count});
    record_counts(loader, (struct span){from.sites, to.sites - from.sites});
    array_append(&trace->value_profiles, plan->value_profiles->at + from.value_profiles,
                 to.value_profiles - from.value_profiles);
    array_append(&trace->requests, plan->import_requests->at + from.requests, to.requests - from.requests);
    trace->entry_count = plan->functions[loader->function].entry_count;
    trace->digest = HASH_OF(trace->digest, HASH_OF_ARRAY(&trace->counts), HASH_OF_ARRAY(&trace->value_profiles));
    plan->functions[loader->function].digest = trace->digest;
    if (trace->contexts.incomplete || plan->overflowed) {
        traces->module->rules_key = 0;
        return;
    }
    g_free(traces->of_function[loader->function][TRACES_PER_FUNCTION - 1]);
    use_trace(traces, pack(trace), TRACES_PER_FUNCTION - 1);
}
