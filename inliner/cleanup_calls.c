/* Where the clean-up starts: the live functions, their entry counts, and their calls. */
#include "inliner/cleanup_parts.h"

/* When pgo-icall-prom takes a target (IndirectCallPromotionAnalysis, LLVM 19). */
enum { MOST_PROMOTIONS = 3 };
#define PERCENT_OF_REST 30.0
#define PERCENT_OF_ALL 5.0

struct late_call late_call_at(const struct cleanup_work *work, uint32_t index)
{
    const struct plan *plan = work->plan;
    const struct site *site = &plan->sites[index];
    uint32_t root = plan_root(plan, index),
             copy = site->instance == root ? work->traits[root].profiled_copy : root;
    double weight =
        copy == root ? site->weight : plan->sites[plan->instances[copy].first_site + site->call].weight;
    return (struct late_call){site->variant,
                              MAX(weight, 0),
                              site->callee,
                              index,
                              work->cleanup->functions[root].profiled && weight > 0,
                              site->dead_end,
                              site->folded,
                              site->rare,
                              0};
}

static bool known_to_be_cold(const struct cleanup_work *work, uint32_t function)
{
    const struct plan *plan = work->plan;
    if (rules_flag(&plan->rules, P_SAMPLE_ACCURATE) || work->traits[function].flags & FUNCTION_ACCURATE)
        return true;
    return plan->rules.symbol_list && plan->graph->functions[function].own_name == NONE &&
           g_hash_table_contains(plan->graph->profile->symbols, plan_facts(plan, function)->name);
}

static void find_entry_counts(struct cleanup_work *work)
{
    const struct plan *plan = work->plan;
    const struct profile *profile = plan->graph->profile;
    struct late_function *functions = work->cleanup->functions;
    bool used = !(work->options & CLEANUP_NO_PROFILE);
    for (uint32_t c = 1; c < profile->context_count && used; c++)
        if (plan->owners[c].instance != NONE && profile->contexts[c].total)
            functions[plan->instances[plan->owners[c].instance].root].profiled = true;
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++) {
        uint32_t copy = work->traits[f].profiled_copy;
        functions[f].profiled =
            used && (functions[copy].profiled || known_to_be_cold(work, f)) && plan_can_change(plan, f);
        work->functions[f].entries = work->functions[f].entries_left = MAX(plan->functions[copy].entries, 0);
    }
}

static void reach(struct cleanup_work *work, uint32_t function)
{
    if (work->functions[function].progress == UNSEEN)
        g_array_append_val(work->pending, function);
    work->functions[function].progress = FOUND;
}

static void add_call(struct cleanup_work *work, struct late_call call)
{
    uint32_t next = NONE;
    if (call.callee != NONE) {
        next = work->functions[call.callee].callers;
        work->functions[call.callee].callers = work->first_calls->len;
        work->functions[call.callee].uses++;
        reach(work, call.callee);
    }
    g_array_append_val(work->first_calls, call);
    g_array_append_val(work->same_callee, next);
}

static int by_name(const void *a, const void *b)
{
    return COMPARE(((const struct flow *)a)->name, ((const struct flow *)b)->name);
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(((const struct flow *)b)->weight, ((const struct flow *)a)->weight);
}

/* An indirect call's targets, as one flow for each, heaviest first. */
static GArray *targets_of(const struct plan *plan, uint32_t site)
{
    GArray *targets = ARRAY_OF(struct flow);
    for (uint32_t f = plan->sites[site].flows; f != NONE; f = plan->links[f].next)
        if (plan->graph->flows[f].name != NONE)
            g_array_append_val(targets, plan->graph->flows[f]);
    g_array_sort(targets, by_name);
    struct flow *all = ELEMENTS(targets, struct flow);
    guint count = 0;
    for (guint i = 0; i < targets->len; i++) {
        if (count && all[count - 1].name == all[i].name)
            all[count - 1].weight += all[i].weight;
        else
            all[count++] = all[i];
    }
    g_array_sort(g_array_set_size(targets, count), heaviest_first);
    return targets;
}

static void promote_hot_targets(struct cleanup_work *work, struct late_call *call)
{
    const struct plan *plan = work->plan;
    const struct call *facts = plan_call(plan, call->site);
    uint32_t module = plan_facts(plan, plan_root(plan, call->site))->module;
    if (!call->counted || call->weight < (double)MAX(plan->rules.hot_count, 1) ||
        facts->kind != CALL_INDIRECT || !rules_flag(&plan->rules, P_CLEANUP))
        return;
    g_autoptr(GArray) targets = targets_of(plan, call->site);
    double all = call->weight;
    for (guint i = 0; i < MIN(targets->len, MOST_PROMOTIONS); i++) {
        const struct flow *target = &ELEMENTS(targets, struct flow)[i];
        struct late_call direct = *call;
        direct.callee = graph_symbol(plan->graph, module, target->name);
        if (direct.callee == NONE ||
            target->weight * 100 < MAX(call->weight * PERCENT_OF_REST, all * PERCENT_OF_ALL))
            return;
        direct.variant = plan_facts(plan, direct.callee)->variants;
        direct.weight = target->weight;
        call->weight -= target->weight;
        work->functions[direct.callee].uses++;
        site_work(work, call->site)->fixed = true;
        add_call(work, direct);
    }
}

static void list_calls(struct cleanup_work *work, uint32_t id)
{
    for (uint32_t i = work->functions[id].instances; i != NONE; i = ELEMENTS(work->earlier, uint32_t)[i]) {
        if (!work->traits[work->plan->instances[i].function].takes_addresses)
            continue;
        const struct function *function = plan_facts(work->plan, work->plan->instances[i].function);
        for (uint32_t r = 0; r < function->ref_count; r++) {
            work->functions[function->refs[r]].uses++;
            reach(work, function->refs[r]);
        }
    }
    uint32_t first = work->first_calls->len;
    g_array_set_size(work->open, 0);
    plan_list_sites(work->plan, id, work->open);
    for (guint i = 0; i < work->open->len; i++) {
        struct late_call call = late_call_at(work, ELEMENTS(work->open, uint32_t)[i]);
        *site_work(work, call.site) = (struct site_work){0};
        if (call.callee == NONE)
            promote_hot_targets(work, &call);
        add_call(work, call);
    }
    work->functions[id].first_calls = (struct span){first, work->first_calls->len - first};
}

void find_calls(struct cleanup_work *work)
{
    const struct graph *graph = work->plan->graph;
    find_entry_counts(work);
    /* The compiler keeps what another module may use. Only the linker knows better. */
    for (uint32_t f = graph->program->function_count; f-- > 0;) {
        enum linkage linkage = work->traits[f].linkage;
        bool kept = linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_KEPT;
        if ((kept || graph->functions[f].pinned) && graph->functions[f].definition == f)
            reach(work, f);
    }
    while (work->pending->len)
        list_calls(work, ARRAY_POP(work->pending, uint32_t));
    /* The copy that the linker picks may be one that its own module no longer needs. */
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        if (work->functions[f].progress != UNSEEN && graph->functions[f].definition != NONE)
            reach(work, graph->functions[f].definition);
        while (work->pending->len)
            list_calls(work, ARRAY_POP(work->pending, uint32_t));
    }
}
