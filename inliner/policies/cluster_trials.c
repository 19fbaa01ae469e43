/*
 * The trials of the policy `cluster` at one price. A trial inlines a call, then the calls that this exposes,
 * depth first. On the way back up, it undoes each subtree that removes fewer calls than its growth costs.
 */
#include "inliner/cgscc/threshold.h"
#include "inliner/plan/levels.h"
#include "inliner/policies/cluster.h"

/* Inlining all calls to a function at once is tried only if it has at most this many callers. */
enum { MOST_CALLERS = 8 };

struct state {
    struct checkpoint checkpoint;
    double calls, sunk;
    int64_t size;
    uint32_t freed;
};

/* A call that is inlined on trial, with the choices under it that are still to be tried. */
struct trial {
    struct state before;
    uint32_t first, next;
};

static struct state state_of(const struct cluster_search *search)
{
    const struct plan *plan = search->plan;
    return (struct state){plan_checkpoint(plan), plan->calls_removed, search->sunk, plan->size,
                          search->freed.len};
}

static double spent_since(const struct cluster_search *search, struct state before)
{
    return (double)(search->plan->size - before.size) - (search->sunk - before.sunk);
}

/* The calls that a function still has counts for, inlined or not. */
static double calls_in(struct cluster_search *search, uint32_t function)
{
    const struct plan *plan = search->plan;
    double calls = 0;
    for (array_push(&search->pending, function); search->pending.len;) {
        const struct instance *instance = &plan->instances[array_pop(&search->pending)];
        for (uint32_t call = 0; call < plan_facts(plan, instance->function)->call_count; call++) {
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted) {
                calls += plan->sites[s].weight;
                if (plan->sites[s].state == SITE_INLINED)
                    array_push(&search->pending, plan->sites[s].inlined);
            }
        }
    }
    return calls;
}

/*
 * Counts the calls in the bodies that have become dead. Contexts that the profile ties to no caller stay with
 * a dead body, so their calls can no longer be removed.
 */
static double stranded_since(struct cluster_search *search, struct state before)
{
    double calls = 0;
    for (guint i = before.freed; i < search->freed.len; i++)
        calls += MAX(calls_in(search, search->freed.at[i]), 0);
    return calls;
}

static double most_size(const struct plan *plan)
{
    return (double)plan->initial_size * (1 + (plan->rules.values[P_MAX_BLOAT] / 100));
}

bool cluster_allows_size(const struct plan *plan, int64_t size)
{
    return (double)size <= most_size(plan) && !plan_grows_past(plan, size, plan->rules.values[P_MAX_BLOAT]);
}

static bool pays(struct cluster_search *search, struct state before)
{
    double gain = search->plan->calls_removed - before.calls, spent = spent_since(search, before);
    if (gain <= search->price * spent)
        return false;
    /*
     * Stranded calls cannot be removed at any later price, so weigh them against the saved size at the lowest
     * price.
     */
    double stranded = stranded_since(search, before);
    return stranded == 0 || gain - stranded > (spent > 0 ? search->price : search->least_price) * spent;
}

static bool fits(struct cluster_search *search, struct state before)
{
    const struct plan *plan = search->plan;
    if (plan->size <= before.size)
        return true;
    search->largest_wanted = MAX(search->largest_wanted, plan->size);
    return !plan_over_budget(plan, 0);
}

static void keep_if_it_pays(struct cluster_search *search, struct state before, bool must_fit)
{
    struct plan *plan = search->plan;
    if (pays(search, before) && (!must_fit || fits(search, before)))
        return;
    plan_rollback(plan, before.checkpoint);
    search->sunk = before.sunk;
    array_resize(&search->freed, before.freed);
}

double cluster_sunk_growth(const struct cluster_search *search, uint32_t site, const struct variant *variant,
                           double count)
{
    const struct rules *rules = &search->plan->rules;
    if (count <= 0 || search->anticipate == 0 || !rules_flag(rules, P_CGSCC))
        return 0;
    uint32_t root = plan_root(search->plan, site);
    union call_traits traits =
        call_traits_of(flags_at_level(plan_facts(search->plan, root), plan_level(search->plan, root)), 0);
    traits.hot = count >= (double)rules->hot_count;
    traits.cold = count <= (double)rules->cold_count;
    bool anyway =
        variant->verdict == VERDICT_ALWAYS || variant->simplified_cost < cgscc_threshold(rules, traits).value;
    return anyway ? MAX(variant->growth, 0) * search->anticipate / 100 : 0;
}

static int64_t net_growth(const struct cluster_search *search, const struct choice *choice)
{
    const struct plan *plan = search->plan;
    uint32_t body = plan->graph->functions[choice->callee].definition;
    return choice->growth - (choice_frees_callee(plan, choice) ? plan->functions[body].size : 0);
}

static double net_charge(const struct cluster_search *search, const struct choice *choice)
{
    return (double)net_growth(search, choice) -
           cluster_sunk_growth(search, choice->site, choice->variant, choice->count);
}

/* The most calls that a cluster which starts with this choice could remove. */
static double most_removable(const struct cluster_search *search, const struct choice *choice,
                             const double *below)
{
    const struct plan *plan = search->plan;
    const struct site *site = &plan->sites[choice->site];
    double calls = choice->count;
    FOR_EACH_FLOW (f, plan, site) {
        const struct flow *flow = &plan->graph->flows[f];
        bool mine = site->callee != NONE || flow->name == plan->graph->functions[choice->callee].own_name;
        calls += mine && flow->child != NONE ? below[flow->child] : 0;
    }
    return calls;
}

static bool allowed(struct cluster_search *search, const struct choice *choice)
{
    struct plan *plan = search->plan;
    const struct site *site = &plan->sites[choice->site];
    /* LLVM promotes only a hot target, whatever the profile's marks say. */
    if (site->callee == NONE && choice->count < (double)MAX(plan->rules.hot_count, 1))
        return false;
    return plan->instances[site->instance].depth < search->max_depth &&
           !choice_strands_recursion(plan, choice) &&
           choice_price(plan, choice, BODY_ORIGINAL).verdict != VERDICT_NEVER;
}

static void begin_trial(struct cluster_search *search, struct choice choice)
{
    struct plan *plan = search->plan;
    struct trial trial = {state_of(search), search->choices.len, search->choices.len};
    if (choice_frees_callee(plan, &choice))
        array_push(&search->freed, plan->graph->functions[choice.callee].definition);
    uint32_t instance = choice_inline(plan, &choice, BODY_ORIGINAL);
    search->sunk += cluster_sunk_growth(search, choice.site, choice.variant, choice.count);
    array_push(&search->trials, trial);
    if (instance == NONE)
        return;
    for (uint32_t site = plan->instances[instance].first_site; site < plan->site_count; site++)
        if (plan->sites[site].flows != NONE || plan->sites[site].weight > 0)
            choices_at(plan, site, &search->choices);
}

/*
 * Inlines a call and the calls under it that pay. It skips any that would take the cost since `start` past
 * `most`.
 */
static void grow(struct cluster_search *search, struct choice first, struct state start, double most)
{
    begin_trial(search, first);
    while (search->trials.len) {
        struct trial *trial = &search->trials.at[search->trials.len - 1];
        if (trial->next == search->choices.len) {
            array_resize(&search->choices, trial->first);
            if (--search->trials.len)
                keep_if_it_pays(search, trial->before, false);
            continue;
        }
        struct choice choice = search->choices.at[trial->next++];
        double charge = net_charge(search, &choice);
        if (search->price * (spent_since(search, start) + charge) < most &&
            most_removable(search, &choice, search->all_below) > search->price * charge &&
            allowed(search, &choice))
            begin_trial(search, choice);
    }
}

static bool first_call_fits(struct cluster_search *search, const struct choice *choice)
{
    int64_t growth = net_growth(search, choice), size = search->plan->size + growth;
    if (growth <= 0)
        return true;
    search->largest_wanted = MAX(search->largest_wanted, size);
    return (double)size <= most_size(search->plan);
}

static void try_call(struct cluster_search *search, struct choice choice)
{
    if (!choice_refresh(search->plan, &choice))
        return;
    double most = most_removable(search, &choice, search->left_below);
    if (most <= search->price * net_charge(search, &choice) || !first_call_fits(search, &choice) ||
        !allowed(search, &choice))
        return;
    struct state start = state_of(search);
    grow(search, choice, start, most);
    keep_if_it_pays(search, start, true);
}

/* Tries all calls to one function together, because its body is freed only when the last is inlined. */
static void try_all_calls(struct cluster_search *search, struct choice *calls, uint32_t count)
{
    struct plan *plan = search->plan;
    uint32_t body = plan->graph->functions[calls->callee].definition;
    if (body == NONE || plan->graph->functions[body].pinned || plan->functions[body].callers != count)
        return;
    double most = search->price * (double)plan->functions[body].size, growth = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!choice_refresh(plan, &calls[i]) || !allowed(search, &calls[i]))
            return;
        most += most_removable(search, &calls[i], search->left_below);
        growth += (double)calls[i].growth -
                  cluster_sunk_growth(search, calls[i].site, calls[i].variant, calls[i].count);
    }
    if (most <= search->price * growth)
        return;
    struct state start = state_of(search);
    for (uint32_t i = 0; i < count; i++)
        if (choice_refresh(plan, &calls[i]) && allowed(search, &calls[i]))
            grow(search, calls[i], start, most);
    keep_if_it_pays(search, start, true);
}

static void sum_below(const struct plan *plan, double *below)
{
    const struct graph *graph = plan->graph;
    for (uint32_t c = graph->profile->context_count; c-- > 1;) {
        below[c] = 0;
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++) {
            const struct site *site = plan->links[f].site == NONE ? NULL : &plan->sites[plan->links[f].site];
            if (!site ||
                (site->callee != NONE && (!site->variant || site->variant->verdict == VERDICT_NEVER)))
                continue;
            below[c] += site->state == SITE_OPEN ? graph->flows[f].weight : 0;
            below[c] += graph->flows[f].child == NONE ? 0 : below[graph->flows[f].child];
        }
    }
}

static void list_starts(struct cluster_search *search)
{
    const struct plan *plan = search->plan;
    array_resize(&search->starts, 0);
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (search->sampled[plan_root(plan, site)] && plan->functions[plan_root(plan, site)].live)
            choices_at(plan, site, &search->starts);
}

static int best_first(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    return COMPARE(b->count * (double)MAX(a->growth, 1), a->count * (double)MAX(b->growth, 1));
}

/* Most calls have no count. They go last in the order that they have, so only the others need sorting. */
static void sort_best_first(struct cluster_search *search)
{
    ChoiceArray *starts = &search->starts, *uncounted = &search->choices;
    uint32_t counted = 0;
    for (uint32_t i = 0; i < starts->len; i++) {
        if (starts->at[i].count > 0)
            starts->at[counted++] = starts->at[i];
        else
            array_push(uncounted, starts->at[i]);
    }
    array_sort(array_resize(starts, counted), best_first);
    array_append(starts, uncounted->at, uncounted->len);
    uncounted->len = 0;
}

/* A counting sort, which leaves out the callees that have one call or more than MOST_CALLERS. */
static void group_by_callee(struct cluster_search *search)
{
    uint32_t functions = search->plan->graph->program->function_count, grouped = 0;
    g_autofree uint32_t *places = g_new0(uint32_t, functions + 1);
    ChoiceArray *starts = &search->starts, *groups = &search->choices;
    for (uint32_t i = 0; i < starts->len; i++)
        places[starts->at[i].callee]++;
    for (uint32_t f = 0; f < functions; f++) {
        uint32_t calls = places[f];
        places[f] = calls > 1 && calls <= MOST_CALLERS ? grouped : NONE;
        grouped += places[f] == NONE ? 0 : calls;
    }
    array_resize(groups, grouped);
    for (uint32_t i = 0; i < starts->len; i++)
        if (places[starts->at[i].callee] != NONE)
            groups->at[places[starts->at[i].callee]++] = starts->at[i];
    array_append(array_resize(starts, 0), groups->at, grouped);
    groups->len = 0;
}

void cluster_try_everything(struct cluster_search *search)
{
    array_resize(&search->freed, 0);
    sum_below(search->plan, search->left_below);
    list_starts(search);
    sort_best_first(search);
    for (guint i = 0; i < search->starts.len; i++)
        try_call(search, search->starts.at[i]);

    list_starts(search);
    group_by_callee(search);
    struct choice *all = search->starts.at;
    for (uint32_t first = 0, end = 0; first < search->starts.len; first = end) {
        while (end < search->starts.len && all[end].callee == all[first].callee)
            end++;
        try_all_calls(search, all + first, end - first);
    }
}

void cluster_record_refusals(struct cluster_search *search)
{
    struct plan *plan = search->plan;
    list_starts(search);
    for (guint i = 0; i < search->starts.len; i++) {
        const struct choice *choice = &search->starts.at[i];
        if (choice->count <= 0)
            continue;
        enum reason reason = REASON_LOW_GAIN;
        if (plan->sites[choice->site].callee == NONE && choice->count < (double)plan->rules.hot_count)
            reason = REASON_COLD;
        else if (choice_strands_recursion(plan, choice))
            reason = REASON_RECURSIVE;
        else if ((double)(plan->size + net_growth(search, choice)) > most_size(plan))
            reason = REASON_BUDGET;
        plan_record(plan, choice_decision(plan, choice, choice_price(plan, choice, BODY_ORIGINAL), reason));
    }
}

void cluster_search_init(struct cluster_search *search, struct plan *plan)
{
    uint32_t contexts = plan->graph->profile->context_count;
    *search = (struct cluster_search){plan, .all_below = g_new0(double, contexts),
                                      .left_below = g_new0(double, contexts),
                                      .sampled = plan_sampled_functions(plan)};
    sum_below(plan, search->all_below);
}

void cluster_search_clear(struct cluster_search *search)
{
    g_free(search->all_below);
    g_free(search->left_below);
    g_free(search->sampled);
    void *arrays[] = {&search->freed, &search->trials, &search->choices, &search->starts, &search->pending};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
}
