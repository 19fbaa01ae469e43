/*
 * Inlines the hottest chains of calls first, from one queue for the whole program. A chain may start in any
 * function. Its priority is its last call's count divided by a power of its length, so a lukewarm call cannot
 * hide a hot one below it.
 *
 * There are two passes. The first counts only the calls that no inlining has removed yet, which is the best
 * use of a budget. The second counts all calls, and so copies hot code up into its callers while the budget
 * lasts.
 */
#include "callgraph/containers/heap.h"
#include "inliner/policies/chains.h"
#include "inliner/policy.h"

enum { DEPTH_WEIGHT, MAX_DEPTH, CLIMB, KEEP_GAINS, PARAM_COUNT };

static const struct param params[PARAM_COUNT] = {
    [DEPTH_WEIGHT] = {"depth-weight", PARAM_REAL, 1, 0, 1000,
                      .help = "a chain's count is divided by its length to this power",
                      TUNED(ALWAYS, 0, 2, .offset = 1, .weight = 0.2)},
    [MAX_DEPTH] = {"max-depth", PARAM_INTEGER, 4, 1, 1000, .help = "most calls in one chain"},
    [CLIMB] = {"climb", PARAM_FLAG, 1, 0, 1,
               .help = "also take chains to calls that are already inlined further down",
               TUNED(ALWAYS, 0, 1, .offset = 1, .weight = 0.3)},
    [KEEP_GAINS] = {"keep-gains", PARAM_FLAG, 1, 0, 1,
                    .help = "undo a chain that brings back more calls than it removes"},
};

/* A queued site, with the priority that its best chain had when it was queued. */
struct entry {
    double priority;
    uint32_t site;
    uint32_t history;  /* the number of changes that the plan had when `saved` was filled */
    struct span saved; /* its chains among the search's saved links; may be empty */
};
DEFINE_ARRAY(EntryArray, struct entry);

struct search {
    struct plan *plan;
    const double *param;
    double hot;
    bool climbing;
    struct chains *chains;
    EntryArray *queue, *under;
    OpenSiteArray *exposed;
    const double *divisors; /* for each length of a chain */
    /*
     * A refused site comes up again for each of its other chains. Its links are saved for that, until the
     * plan changes.
     */
    LinkArray *saved;
    uint32_t saved_history;
};

static bool lower(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const struct entry *a = left, *b = right;
    return a->priority != b->priority ? a->priority < b->priority : a->site > b->site;
}

static const struct link *link_at(const struct search *search, uint32_t index)
{
    return &search->chains->links->at[index];
}

static double priority_of(const struct search *search, const struct link *link)
{
    return (search->climbing ? link->count : link->fresh) / search->divisors[link->depth];
}

static int64_t limit_of(const struct plan *plan, uint32_t site)
{
    return rules_size_limit(&plan->rules, plan_facts(plan, plan_root(plan, site))->size);
}

/* The priority of a site's best hot chain, of those at or under `ceiling`. 0 if it has none. */
static double best_priority(const struct search *search, double ceiling)
{
    double best = 0;
    for (uint32_t i = 0; i < search->chains->links->len; i++) {
        double priority = priority_of(search, link_at(search, i));
        if (priority >= search->hot && priority <= ceiling)
            best = MAX(best, priority);
    }
    return best;
}

static void explore(struct search *search, uint32_t site)
{
    chains_explore(search->chains, search->plan, site, (uint32_t)search->param[MAX_DEPTH], search->hot);
}

static void enqueue(struct search *search, struct entry entry, double ceiling)
{
    entry.priority = best_priority(search, ceiling);
    if (entry.priority > 0)
        heap_push(search->queue, &entry, lower, NULL);
}

static bool has_saved_links(const struct search *search, const struct entry *entry)
{
    return entry->saved.count && entry->history == plan_checkpoint(search->plan).history;
}

static void save_links(struct search *search, struct entry *entry)
{
    const LinkArray *links = search->chains->links;
    if (has_saved_links(search, entry) || plan_checkpoint(search->plan).history != search->saved_history)
        return;
    entry->history = search->saved_history;
    entry->saved = (struct span){search->saved->len, links->len};
    array_append(search->saved, links->at, links->len);
}

static void enqueue_exposed(struct search *search)
{
    for (guint i = 0; i < search->exposed->len; i++) {
        uint32_t site = search->exposed->at[i].site;
        if (search->plan->sites[site].flows == NONE && search->plan->sites[site].weight < search->hot)
            continue;
        explore(search, site);
        enqueue(search, (struct entry){.site = site}, INFINITY);
    }
    array_resize(search->exposed, 0);
}

static bool try_chain(struct search *search, uint32_t site, uint32_t last, enum reason *reason)
{
    struct plan *plan = search->plan;
    const struct plan_function *function = &plan->functions[plan_root(plan, site)];
    int64_t limit = MAX(limit_of(plan, site), function->size), before = plan->size;
    struct checkpoint checkpoint = plan_checkpoint(plan);
    *reason = REASON_HOT;
    if (function->size + link_at(search, last)->growth <= limit &&
        !chains_inline(search->chains, plan, site, last, reason))
        return false;
    if (!plan_changed_since(plan, checkpoint) || function->size > limit)
        *reason = REASON_SIZE_LIMIT;
    else if (plan->size > before && plan_over_budget(plan, 0))
        *reason = REASON_BUDGET;
    else
        return true;
    plan_rollback(plan, checkpoint);
    return false;
}

static void refuse(struct search *search, uint32_t site, uint32_t link, enum reason reason)
{
    struct plan *plan = search->plan;
    while (link_at(search, link)->parent != NONE)
        link = link_at(search, link)->parent;
    struct decision decision = plan_decision(plan, site, reason);
    decision.callee = link_at(search, link)->callee;
    decision.count = count_from_real(link_at(search, link)->count);
    decision.cost = plan_price(plan, site, BODY_ORIGINAL).cost;
    decision.limit = limit_of(plan, site);
    plan_record(plan, decision);
}

/* Takes the next site from the queue, with its chains explored. False if it has been inlined since. */
static bool next_site(struct search *search, struct entry *entry)
{
    heap_pop(search->queue, entry, lower, NULL);
    if (search->plan->sites[entry->site].state != SITE_OPEN)
        return false;
    if (has_saved_links(search, entry))
        array_append(array_resize(search->chains->links, 0), &search->saved->at[entry->saved.first],
                     entry->saved.count);
    else
        explore(search, entry->site);
    return true;
}

/*
 * Inlines one of the site's chains that have the entry's priority, and queues the calls that it exposes.
 * Returns the chain's last link, or NONE.
 */
static uint32_t try_site(struct search *search, struct entry entry)
{
    for (uint32_t i = 0; i < search->chains->links->len; i++) {
        enum reason reason = REASON_HOT;
        if (priority_of(search, link_at(search, i)) != entry.priority)
            continue;
        if (try_chain(search, entry.site, i, &reason)) {
            plan_expand_site(search->plan, entry.site, search->exposed);
            enqueue_exposed(search);
            return i;
        }
        refuse(search, entry.site, i, reason);
    }
    save_links(search, &entry);
    enqueue(search, entry, nextafter(entry.priority, 0));
    return NONE;
}

/*
 * Inlines a chain only if no more calls run afterwards. A copy takes its contexts from the callee's
 * out-of-line body, so calls that were inlined there are made again. The chains under the copy are therefore
 * inlined first, until they make up for that. If they cannot, everything is undone.
 */
static bool try_without_loss(struct search *search, struct entry entry)
{
    struct plan *plan = search->plan;
    struct checkpoint checkpoint = plan_checkpoint(plan);
    double removed = plan->calls_removed;
    struct search under = *search;
    under.queue = search->under;
    uint32_t link = try_site(&under, entry);
    for (struct entry next; under.queue->len && plan->calls_removed < removed;)
        if (next_site(&under, &next))
            try_site(&under, next);
    bool lost = plan->calls_removed < removed;
    for (guint i = 0; i < under.queue->len && !lost; i++)
        heap_push(search->queue, &under.queue->at[i], lower, NULL);
    array_resize(under.queue, 0);
    if (lost) {
        plan_rollback(plan, checkpoint);
        explore(search, entry.site);
        refuse(search, entry.site, link, REASON_BRINGS_BACK);
    }
    return link != NONE && !lost;
}

static bool drain(struct search *search)
{
    bool changed = false;
    for (struct entry entry; search->queue->len;) {
        if (!next_site(search, &entry) || !(search->param[KEEP_GAINS] != 0 ? try_without_loss(search, entry)
                                                                           : try_site(search, entry) != NONE))
            continue;
        changed = true;
        search->saved_history = plan_checkpoint(search->plan).history;
        array_resize(search->saved, 0);
    }
    return changed;
}

/*
 * Repeats until nothing changes, because inlining moves contexts to other functions, whose calls may become
 * hot.
 */
static void run_pass(struct search *search)
{
    struct plan *plan = search->plan;
    do {
        for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
            if (plan_can_change(plan, f))
                plan_open_sites(plan, f, search->exposed);
        enqueue_exposed(search);
    } while (drain(search) && !plan->overflowed);
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    const double *param = job->param;
    g_autoptr(EntryArray) queue = array_new(EntryArray);
    g_autoptr(EntryArray) under = array_new(EntryArray);
    g_autoptr(OpenSiteArray) exposed = array_new(OpenSiteArray);
    g_autoptr(LinkArray) saved = array_new(LinkArray);
    g_autoptr(DoubleArray) divisors = array_new(DoubleArray);
    for (int depth = 0; depth <= (int)param[MAX_DEPTH]; depth++)
        array_push(divisors, pow(depth, param[DEPTH_WEIGHT]));
    struct search search = {plan,
                            param,
                            (double)MAX(plan->rules.hot_count, 1),
                            false,
                            chains_new(),
                            queue,
                            under,
                            exposed,
                            divisors->at,
                            saved,
                            plan_checkpoint(plan).history};
    run_pass(&search);
    search.climbing = param[CLIMB] != 0;
    if (search.climbing)
        run_pass(&search);
    chains_free(search.chains);
    return true;
}

const struct policy policy_hottest = {
    .name = "hottest",
    .summary = "one queue for the whole program: the hottest chain of calls first, under any function",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
    .ignores_cgscc = true,
};
