/*
 * Spends one whole-program budget on clusters. A cluster is a call together with the calls under it that make
 * inlining it worthwhile.
 *
 * Growth has a price: the number of calls that must be removed for each instruction added. The price starts
 * high and falls in steps. At each price the policy inlines every open call on trial, then the calls that
 * this exposes, and keeps each subtree that removes more calls than its growth costs. The trials change the
 * real plan, so they show exactly which counts a copy takes from the callee's body, and which bodies become
 * dead. Before the price falls again, the policy undoes the inlinings that no longer pay.
 */
#include "inliner/cgscc/threshold.h"
#include "inliner/plan/choices.h"
#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"
#include "inliner/policy.h"

#include <float.h>

enum { MIN_GAIN, MAX_DEPTH, ANTICIPATE, WHOLE, PARAM_COUNT };

static const struct param params[PARAM_COUNT] = {
    [MIN_GAIN] = {"min-gain", PARAM_REAL, PARAM_AUTO, 0, 1e9,
                  .help =
                      "100 instructions must remove this many hot counts of calls (2; 0 if max-bloat binds)",
                  TUNED(ALWAYS, 0.05, 50, .usual = 1, .weight = 0.8)},
    [MAX_DEPTH] = {"max-depth", PARAM_INTEGER, 64, 1, 1000, .help = "most nested inlinings in a function"},
    [ANTICIPATE] = {"anticipate", PARAM_REAL, PARAM_AUTO, 0, 100,
                    .help = "percent off growth that the CGSCC inliner would cause anyway (50; 0 with whole, "
                            "or if max-bloat binds)",
                    .percent = true, TUNED(ALWAYS, 0, 100, .offset = 100, .usual = 0, .weight = 0.2)},
    [WHOLE] = {"whole", PARAM_FLAG, 0, 0, 1,
               .help = "decide for the CGSCC inliner too: veto what is left, unless it shrinks the code",
               TUNED(ALWAYS, 0, 1, .offset = 1, .weight = 0.6)},
};

/*
 * The defaults of the first search, which ignores max-bloat. If its result exceeds max-bloat, a second search
 * spends exactly that budget, with both parameters at 0 unless they are given.
 */
enum { USUAL_MIN_GAIN = 2, USUAL_ANTICIPATE = 50 };

/*
 * The first search gives up at this multiple of the size that max-bloat allows, as it will not shrink enough.
 */
#define HOPELESS_FACTOR 1.5
#define PRICE_STEP 1.6
/* Below this price, one sample pays for any function that is worth inlining. */
#define LEAST_PRICE 1e-3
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
DEFINE_ARRAY(TrialArray, struct trial);

struct search {
    struct plan *plan;
    const double *param;
    double least_price;
    double price;                   /* of an instruction, in calls */
    double sunk;                    /* the growth so far that is not charged */
    double most_size;               /* the largest size of the program that max-bloat allows */
    double *all_below, *left_below; /* for each context: the calls under it, and those not yet removed */
    bool *sampled;                  /* for each function: whether a real build can follow a plan for it */
    Uint32Array *freed;             /* the bodies that have died at this price, in order */
    TrialArray *trials;
    ChoiceArray *choices, *starts;
    Uint32Array *pending;
};

static struct state state_of(const struct search *search)
{
    const struct plan *plan = search->plan;
    return (struct state){plan_checkpoint(plan), plan->calls_removed, search->sunk, plan->size,
                          search->freed->len};
}

static double spent_since(const struct search *search, struct state before)
{
    return (double)(search->plan->size - before.size) - (search->sunk - before.sunk);
}

/* The calls that a function still has counts for, inlined or not. */
static double calls_in(struct search *search, uint32_t function)
{
    const struct plan *plan = search->plan;
    double calls = 0;
    for (array_push(search->pending, function); search->pending->len;) {
        const struct instance *instance = &plan->instances[array_pop(search->pending)];
        for (uint32_t call = 0; call < plan_facts(plan, instance->function)->call_count; call++) {
            for (uint32_t s = instance->first_site + call; s != NONE; s = plan->sites[s].promoted) {
                calls += plan->sites[s].weight;
                if (plan->sites[s].state == SITE_INLINED)
                    array_push(search->pending, plan->sites[s].inlined);
            }
        }
    }
    return calls;
}

/*
 * Counts the calls in the bodies that have become dead. Contexts that the profile ties to no caller stay with
 * a dead body, so their calls can no longer be removed.
 */
static double stranded_since(struct search *search, struct state before)
{
    double calls = 0;
    for (guint i = before.freed; i < search->freed->len; i++)
        calls += MAX(calls_in(search, search->freed->at[i]), 0);
    return calls;
}

static void keep_if_it_pays(struct search *search, struct state before, bool must_fit)
{
    struct plan *plan = search->plan;
    bool fits = !must_fit || plan->size <= before.size || !plan_over_budget(plan, 0);
    double gain = plan->calls_removed - before.calls, spent = spent_since(search, before);
    if (fits && gain > search->price * spent) {
        /*
         * Stranded calls cannot be removed at any later price, so weigh them against the saved size at the
         * lowest price.
         */
        double stranded = stranded_since(search, before);
        if (stranded == 0 || gain - stranded > (spent > 0 ? search->price : search->least_price) * spent)
            return;
    }
    plan_rollback(plan, before.checkpoint);
    search->sunk = before.sunk;
    array_resize(search->freed, before.freed);
}

/*
 * The part of a call's growth that is not charged, as the CGSCC inliner would inline it if the policy did
 * not.
 */
static double sunk_growth(const struct search *search, uint32_t site, const struct variant *variant,
                          double count)
{
    const struct rules *rules = &search->plan->rules;
    uint32_t root = plan_root(search->plan, site);
    union call_traits traits =
        call_traits_of(flags_at_level(plan_facts(search->plan, root), plan_level(search->plan, root)), 0);
    traits.hot = count >= (double)rules->hot_count;
    traits.cold = count <= (double)rules->cold_count;
    bool anyway = rules_flag(rules, P_CGSCC) && count > 0 &&
                  (variant->verdict == VERDICT_ALWAYS ||
                   variant->simplified_cost < cgscc_threshold(rules, traits).value);
    return anyway ? MAX(variant->growth, 0) * search->param[ANTICIPATE] / 100 : 0;
}

static double net_growth(const struct search *search, const struct choice *choice)
{
    const struct plan *plan = search->plan;
    uint32_t body = plan->graph->functions[choice->callee].definition;
    return (double)(choice->growth - (choice_frees_callee(plan, choice) ? plan->functions[body].size : 0));
}

static double net_charge(const struct search *search, const struct choice *choice)
{
    return net_growth(search, choice) - sunk_growth(search, choice->site, choice->variant, choice->count);
}

/* The most calls that a cluster which starts with this choice could remove. */
static double most_removable(const struct search *search, const struct choice *choice, const double *below)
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

static bool allowed(struct search *search, const struct choice *choice)
{
    struct plan *plan = search->plan;
    const struct site *site = &plan->sites[choice->site];
    /* LLVM promotes only a hot target, whatever the profile's marks say. */
    if (site->callee == NONE && choice->count < (double)MAX(plan->rules.hot_count, 1))
        return false;
    return plan->instances[site->instance].depth < search->param[MAX_DEPTH] &&
           !choice_strands_recursion(plan, choice) &&
           choice_price(plan, choice, BODY_ORIGINAL).verdict != VERDICT_NEVER;
}

static void begin_trial(struct search *search, struct choice choice)
{
    struct plan *plan = search->plan;
    struct trial trial = {state_of(search), search->choices->len, search->choices->len};
    if (choice_frees_callee(plan, &choice))
        array_push(search->freed, plan->graph->functions[choice.callee].definition);
    uint32_t instance = choice_inline(plan, &choice, BODY_ORIGINAL);
    search->sunk += sunk_growth(search, choice.site, choice.variant, choice.count);
    array_push(search->trials, trial);
    if (instance == NONE)
        return;
    for (uint32_t site = plan->instances[instance].first_site; site < plan->site_count; site++)
        if (plan->sites[site].flows != NONE || plan->sites[site].weight > 0)
            choices_at(plan, site, search->choices);
}

/*
 * Inlines a call and the calls under it that pay. It skips any that would take the cost since `start` past
 * `most`.
 */
static void grow(struct search *search, struct choice first, struct state start, double most)
{
    begin_trial(search, first);
    while (search->trials->len) {
        struct trial *trial = &search->trials->at[search->trials->len - 1];
        if (trial->next == search->choices->len) {
            array_resize(search->choices, trial->first);
            if (--search->trials->len)
                keep_if_it_pays(search, trial->before, false);
            continue;
        }
        struct choice choice = search->choices->at[trial->next++];
        double charge = net_charge(search, &choice);
        if (search->price * (spent_since(search, start) + charge) < most &&
            most_removable(search, &choice, search->all_below) > search->price * charge &&
            allowed(search, &choice))
            begin_trial(search, choice);
    }
}

static void try_call(struct search *search, struct choice choice)
{
    if (!choice_refresh(search->plan, &choice))
        return;
    double most = most_removable(search, &choice, search->left_below), growth = net_growth(search, &choice);
    bool fits = growth <= 0 || (double)search->plan->size + growth <= search->most_size;
    if (!fits || most <= search->price * net_charge(search, &choice) || !allowed(search, &choice))
        return;
    struct state start = state_of(search);
    grow(search, choice, start, most);
    keep_if_it_pays(search, start, true);
}

/* Tries all calls to one function together, because its body is freed only when the last is inlined. */
static void try_all_calls(struct search *search, struct choice *calls, uint32_t count)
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
        growth +=
            (double)calls[i].growth - sunk_growth(search, calls[i].site, calls[i].variant, calls[i].count);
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

static void list_starts(struct search *search)
{
    const struct plan *plan = search->plan;
    array_resize(search->starts, 0);
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (search->sampled[plan_root(plan, site)] && plan->functions[plan_root(plan, site)].live)
            choices_at(plan, site, search->starts);
}

static int by_callee(const void *a, const void *b)
{
    return COMPARE(((const struct choice *)a)->callee, ((const struct choice *)b)->callee);
}

static int best_first(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    return COMPARE(b->count * (double)MAX(a->growth, 1), a->count * (double)MAX(b->growth, 1));
}

/* Most calls have no count. They go last in the order that they have, so only the others need sorting. */
static void sort_best_first(struct search *search)
{
    ChoiceArray *starts = search->starts, *uncounted = search->choices;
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

static void try_everything(struct search *search)
{
    array_resize(search->freed, 0);
    sum_below(search->plan, search->left_below);
    list_starts(search);
    sort_best_first(search);
    for (guint i = 0; i < search->starts->len; i++)
        try_call(search, search->starts->at[i]);

    list_starts(search);
    array_sort(search->starts, by_callee);
    struct choice *all = search->starts->at;
    for (uint32_t first = 0, end = 0; first < search->starts->len; first = end) {
        while (end < search->starts->len && all[end].callee == all[first].callee)
            end++;
        if (end - first > 1 && end - first <= MOST_CALLERS)
            try_all_calls(search, all + first, end - first);
    }
}

/* The record of one inlining, from which remake() rebuilds the plan. */
struct kept {
    uint32_t parent, call, callee, instance;
    double value; /* its gain less its cost, including the inlinings under it that pay */
    enum reason reason;
};

static struct kept *weigh_inlinings(const struct search *search)
{
    const struct plan *plan = search->plan;
    uint32_t roots = plan->graph->program->function_count;
    struct kept *kept = g_new0(struct kept, plan->instance_count);
    for (uint32_t i = plan->instance_count; i-- > roots;) {
        const struct site *site = &plan->sites[plan->instances[i].site];
        uint32_t body = plan->graph->functions[site->callee].definition;
        double charge =
            site->variant->growth - sunk_growth(search, plan->instances[i].site, site->variant, site->weight);
        double own = site->weight - (search->price * charge), value = kept[i].value + own;
        enum reason reason = own > 0 ? REASON_PAYS : REASON_LEADS_TO_HOT;
        /* Without this copy, the callee's body would come back. */
        if (body != NONE && !plan->functions[body].live && value <= 0) {
            reason = REASON_FREES_BODY;
            value = DBL_MIN;
        }
        kept[i] = (struct kept){site->instance, site->call, site->callee, NONE, value, reason};
        kept[site->instance].value += MAX(value, 0);
    }
    for (uint32_t f = 0; f < roots; f++)
        kept[f].instance = plan->functions[f].live ? f : NONE;
    return kept;
}

static bool keeps_all(const struct plan *plan, const struct kept *kept)
{
    bool all = true;
    FOR_EACH_INLINED (i, plan)
        all &= kept[i].value > 0 && plan->functions[plan->instances[i].root].live;
    return all;
}

/*
 * Makes the plan again, top-down, and leaves out dead functions and what does not pay. Without `always`, it
 * leaves a plan that has none of those.
 */
static void remake(struct search *search, struct checkpoint empty, bool always)
{
    struct plan *plan = search->plan;
    uint32_t count = plan->instance_count;
    g_autofree struct kept *kept = weigh_inlinings(search);
    if (!always && keeps_all(plan, kept))
        return;
    plan_rollback(plan, empty);
    for (uint32_t i = plan->graph->program->function_count; i < count; i++) {
        uint32_t parent = kept[kept[i].parent].instance;
        if (parent == NONE || kept[i].value <= 0)
            continue;
        uint32_t site = plan->instances[parent].first_site + kept[i].call;
        if (plan->sites[site].callee == NONE)
            site = plan_promote(plan, site, kept[i].callee);
        struct decision decision = plan_decision(plan, site, kept[i].reason);
        decision.cost = plan->sites[site].variant->cost;
        decision.inlined = true;
        kept[i].instance = plan_inline(plan, site, BODY_ORIGINAL);
        plan_record(plan, decision);
    }
}

/*
 * Records the refusals, and updates the decisions' counts. That must wait until the end, because inlining a
 * caller later takes counts away.
 */
static void record_outcome(struct search *search)
{
    struct plan *plan = search->plan;
    struct decision *decisions = plan->decisions->at;
    for (guint i = 0; i < plan->decisions->len; i++)
        decisions[i].count = count_from_real(plan->sites[decisions[i].site].weight);
    list_starts(search);
    for (guint i = 0; i < search->starts->len; i++) {
        const struct choice *choice = &search->starts->at[i];
        if (choice->count <= 0)
            continue;
        enum reason reason = REASON_LOW_GAIN;
        if (plan->sites[choice->site].callee == NONE && choice->count < (double)plan->rules.hot_count)
            reason = REASON_COLD;
        else if (choice_strands_recursion(plan, choice))
            reason = REASON_RECURSIVE;
        else if ((double)plan->size + net_growth(search, choice) > search->most_size)
            reason = REASON_BUDGET;
        plan_record(plan, choice_decision(plan, choice, choice_price(plan, choice, BODY_ORIGINAL), reason));
    }
}

/* Runs the search at each price in turn. It gives up once the program is larger than `hopeless_size`. */
static void lower_the_price(struct search *search, double hopeless_size, struct sizes_reached *reached)
{
    double least = search->least_price;
    struct plan *plan = search->plan;
    struct checkpoint empty = plan_checkpoint(plan);
    double highest = MAX(plan->graph->hottest_below[ROOT_CONTEXT], least);
    for (int step = (int)ceil(log(highest / least) / log(PRICE_STEP)); step >= 0; step--) {
        search->price = least * pow(PRICE_STEP, step);
        const struct checkpoint before = plan_checkpoint(plan);
        try_everything(search);
        if (plan->overflowed)
            return;
        /* The decisions give their reasons at the last price. */
        remake(search, empty, !step || plan_changed_since(plan, before));
        reached->peak = MAX(reached->peak, plan->size);
        if ((double)plan->size > hopeless_size)
            return;
    }
    reached->end = plan->size;
    record_outcome(search);
}

static void search_plan(struct plan *plan, const double *given, double hopeless_size,
                        struct sizes_reached *reached)
{
    const struct profile *profile = plan->graph->profile;
    g_autofree double *all_below = g_new0(double, profile->context_count);
    g_autofree double *left_below = g_new0(double, profile->context_count);
    g_autofree bool *sampled = plan_sampled_functions(plan);
    g_autoptr(TrialArray) trials = array_new(TrialArray);
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    g_autoptr(ChoiceArray) starts = array_new(ChoiceArray);
    g_autoptr(Uint32Array) freed = array_new(Uint32Array);
    g_autoptr(Uint32Array) pending = array_new(Uint32Array);
    double bloat = plan->rules.values[P_MAX_BLOAT];
    double param[PARAM_COUNT] = {[MIN_GAIN] = isinf(bloat) ? USUAL_MIN_GAIN : 0,
                                 [ANTICIPATE] = isinf(bloat) && given[WHOLE] == 0 ? USUAL_ANTICIPATE : 0};
    for (int i = 0; i < PARAM_COUNT; i++)
        param[i] = isnan(given[i]) ? param[i] : given[i];
    struct search search = {
        plan,      param,      .most_size = (double)plan->initial_size * (1 + (bloat / 100)),
        all_below, left_below, sampled,
        freed,     trials,     choices,
        starts,    pending};
    sum_below(plan, all_below);
    search.least_price = MAX(param[MIN_GAIN] * (double)plan->rules.hot_count / 100, LEAST_PRICE);
    lower_the_price(&search, hopeless_size, reached);
}

/* Gives whether the search that ignores max-bloat keeps to it anyway. If not, it leaves the plan empty. */
static bool search_without_limit(const struct policy_job *job)
{
    struct plan *plan = job->plan;
    double bloat = plan->rules.values[P_MAX_BLOAT];
    double hopeless = HOPELESS_FACTOR * (double)plan->initial_size * (1 + (MAX(bloat, 0) / 100));
    struct sizes_reached *reached = job->unlimited ? job->unlimited : &(struct sizes_reached){0};
    if ((double)reached->peak > hopeless || (reached->end && plan_grows_past(plan, reached->end, bloat)))
        return false;
    plan->rules.values[P_MAX_BLOAT] = INFINITY;
    /* A second limit suggests a sweep, whose larger limits need no search if this one goes further. */
    search_plan(plan, job->param, reached->peak ? 2 * hopeless : hopeless, reached);
    plan->rules.values[P_MAX_BLOAT] = bloat;
    if ((double)reached->peak <= hopeless && (plan->overflowed || !plan_over_budget(plan, 0)))
        return true;
    /* A rollback would leave the flows in another order, and no result may tell whether this search ran. */
    struct plan *blank = plan_new(plan->graph, plan->scope);
    plan_reset(plan, blank);
    plan_free(blank);
    return false;
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    if (!search_without_limit(job))
        search_plan(plan, job->param, INFINITY, &(struct sizes_reached){0});
    if (job->param[WHOLE] != 0)
        plan_veto_growth(plan);
    return true;
}

const struct policy policy_cluster = {
    .name = "cluster",
    .summary = "one budget for the whole program, spent on calls together with those that make them pay",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
};
