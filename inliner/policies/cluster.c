/*
 * Spends one whole-program budget on clusters. A cluster is a call together with the calls under it that make
 * inlining it worthwhile.
 *
 * Growth has a price: the number of calls that must be removed for each instruction added. The price starts
 * high and falls in steps. At each price the policy inlines every open call on trial, then the calls that
 * this exposes, and keeps each subtree that removes more calls than its growth costs. The trials change the
 * real plan, so they show exactly which counts a copy takes from the callee's body, and which bodies become
 * dead. Before the price falls again, the policy undoes the inlinings that no longer pay.
 *
 * Searches that differ only in max-bloat take the same steps until the limit first refuses something. So the
 * policy keeps a snapshot of each such step, and a search under another limit goes on from the last that it
 * shares.
 */
#include "inliner/policies/cluster.h"

#include "inliner/plan/directives.h"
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

/* One inlining, from which replay() makes the plan again. */
struct inlining {
    uint32_t parent; /* the instance that has the call, in the plan that is made */
    uint32_t call, callee;
    enum reason reason;
};
DEFINE_ARRAY(InliningArray, struct inlining);

/* All that a search has after one step. */
struct snapshot {
    int step; /* the steps that are left */
    InliningArray inlinings;
    double sunk;
    int64_t size, largest_wanted;
};
DEFINE_ARRAY(SnapshotArray, struct snapshot);

/* The snapshots of the search without a limit, and of the one within it if that has other parameters. */
struct memory {
    SnapshotArray *unlimited, *limited;
};

/* What an inlining is worth at the present price. */
struct worth {
    double value; /* its gain less its cost, including the inlinings under it that pay */
    enum reason reason;
};

static struct worth *weigh_inlinings(const struct cluster_search *search)
{
    const struct plan *plan = search->plan;
    struct worth *worth = g_new0(struct worth, plan->instance_count);
    for (uint32_t i = plan->instance_count; i-- > plan->graph->program->function_count;) {
        const struct site *site = &plan->sites[plan->instances[i].site];
        uint32_t body = plan->graph->functions[site->callee].definition;
        double charge = site->variant->growth -
                        cluster_sunk_growth(search, plan->instances[i].site, site->variant, site->weight);
        double own = site->weight - (search->price * charge);
        worth[i] = (struct worth){worth[i].value + own, own > 0 ? REASON_PAYS : REASON_LEADS_TO_HOT};
        /* Without this copy, the callee's body would come back. */
        if (body != NONE && !plan->functions[body].live && worth[i].value <= 0)
            worth[i] = (struct worth){DBL_MIN, REASON_FREES_BODY};
        worth[site->instance].value += MAX(worth[i].value, 0);
    }
    return worth;
}

/* Lists the inlinings top-down, and leaves out dead functions and what does not pay. */
static void list_paying(const struct cluster_search *search, InliningArray *inlinings)
{
    const struct plan *plan = search->plan;
    uint32_t roots = plan->graph->program->function_count;
    g_autofree struct worth *worth = weigh_inlinings(search);
    g_autofree uint32_t *numbers = g_new(uint32_t, plan->instance_count + 1);
    for (uint32_t f = 0; f < roots; f++)
        numbers[f] = plan->functions[f].live ? f : NONE;
    FOR_EACH_INLINED (i, plan) {
        const struct site *site = &plan->sites[plan->instances[i].site];
        uint32_t parent = numbers[site->instance];
        numbers[i] = parent == NONE || worth[i].value <= 0 ? NONE : roots + inlinings->len;
        if (numbers[i] != NONE)
            array_push(inlinings, (struct inlining){parent, site->call, site->callee, worth[i].reason});
    }
}

/* Makes the plan from nothing, so that it depends on the snapshot alone. Only the last one needs decisions.
 */
static void replay(struct plan *plan, const struct plan *blank, const struct snapshot *snapshot)
{
    plan_reset(plan, blank);
    for (uint32_t i = 0; i < snapshot->inlinings.len; i++) {
        const struct inlining *inlining = &snapshot->inlinings.at[i];
        uint32_t site = plan->instances[inlining->parent].first_site + inlining->call;
        if (plan->sites[site].callee == NONE)
            site = plan_promote(plan, site, inlining->callee);
        if (snapshot->step) {
            plan_inline(plan, site, BODY_ORIGINAL);
            continue;
        }
        struct decision decision = plan_decision(plan, site, inlining->reason);
        decision.cost = plan->sites[site].variant->cost;
        decision.inlined = true;
        plan_inline(plan, site, BODY_ORIGINAL);
        plan_record(plan, decision);
    }
    plan_update_decision_counts(plan);
}

/* Undoes the inlinings that no longer pay. It adds to `snapshots`, which may be NULL. */
static void finish_step(struct cluster_search *search, const struct plan *blank, int step, bool changed,
                        SnapshotArray *snapshots)
{
    struct plan *plan = search->plan;
    struct snapshot snapshot = {step, .sunk = search->sunk, .largest_wanted = search->largest_wanted};
    list_paying(search, &snapshot.inlinings);
    /* The decisions give their reasons at the last price, so the last step is always replayed. */
    bool replays = !step || changed || blank->instance_count + snapshot.inlinings.len < plan->instance_count;
    if (replays)
        replay(plan, blank, &snapshot);
    snapshot.size = plan->size;
    if (replays && snapshots && cluster_allows_size(plan, search->largest_wanted))
        array_push(snapshots, snapshot);
    else
        array_clear(&snapshot.inlinings);
}

/* Goes on from the last snapshot that max-bloat allows, and gives the next step. */
static int resume(struct cluster_search *search, const struct plan *blank, const SnapshotArray *snapshots)
{
    struct plan *plan = search->plan;
    for (uint32_t i = snapshots ? snapshots->len : 0; i-- > 0;) {
        const struct snapshot *snapshot = &snapshots->at[i];
        if (!cluster_allows_size(plan, snapshot->largest_wanted))
            continue;
        replay(plan, blank, snapshot);
        search->sunk = snapshot->sunk;
        search->largest_wanted = snapshot->largest_wanted;
        return snapshot->step - 1;
    }
    double highest = MAX(plan->graph->hottest_below[ROOT_CONTEXT], search->least_price);
    return (int)ceil(log(highest / search->least_price) / log(PRICE_STEP));
}

/* The parameters whose defaults depend on whether there is a limit. */
struct resolved_params {
    double min_gain, anticipate;
};

static struct resolved_params resolve_defaults(const double *given, bool limited)
{
    struct resolved_params usual = {limited ? 0 : USUAL_MIN_GAIN,
                                    limited || given[WHOLE] != 0 ? 0 : USUAL_ANTICIPATE};
    return (struct resolved_params){isnan(given[MIN_GAIN]) ? usual.min_gain : given[MIN_GAIN],
                                    isnan(given[ANTICIPATE]) ? usual.anticipate : given[ANTICIPATE]};
}

/* Runs the search at each price in turn. It gives up, and gives false, at a size over `hopeless_size`. */
static bool search_plan(const struct policy_job *job, const struct plan *blank, SnapshotArray *snapshots,
                        double hopeless_size)
{
    struct plan *plan = job->plan;
    const struct resolved_params resolved =
        resolve_defaults(job->param, !isinf(plan->rules.values[P_MAX_BLOAT]));
    struct cluster_search search;
    cluster_search_init(&search, plan);
    search.max_depth = job->param[MAX_DEPTH];
    search.anticipate = resolved.anticipate;
    search.least_price = MAX(resolved.min_gain * (double)plan->rules.hot_count / 100, LEAST_PRICE);
    bool hopeful = true;
    for (int step = resume(&search, blank, snapshots); step >= 0 && hopeful; step--) {
        search.price = search.least_price * pow(PRICE_STEP, step);
        const struct checkpoint before = plan_checkpoint(plan);
        cluster_try_everything(&search);
        if (plan->overflowed)
            break;
        finish_step(&search, blank, step, plan_changed_since(plan, before), snapshots);
        hopeful = (double)plan->size <= hopeless_size;
    }
    if (hopeful && !plan->overflowed)
        cluster_record_refusals(&search);
    cluster_search_clear(&search);
    return hopeful;
}

/* Gives whether the search that ignores max-bloat keeps to it anyway. If not, it leaves the plan empty. */
static bool search_without_limit(const struct policy_job *job, const struct plan *blank,
                                 SnapshotArray *snapshots)
{
    struct plan *plan = job->plan;
    double bloat = plan->rules.values[P_MAX_BLOAT];
    double hopeless = HOPELESS_FACTOR * (double)plan->initial_size * (1 + (MAX(bloat, 0) / 100));
    for (uint32_t i = 0; snapshots && i < snapshots->len; i++)
        if ((double)snapshots->at[i].size > hopeless ||
            (!snapshots->at[i].step && plan_grows_past(plan, snapshots->at[i].size, bloat)))
            return false;
    plan->rules.values[P_MAX_BLOAT] = INFINITY;
    bool hopeful = search_plan(job, blank, snapshots, hopeless);
    plan->rules.values[P_MAX_BLOAT] = bloat;
    if (hopeful && (plan->overflowed || !plan_over_budget(plan, 0)))
        return true;
    plan_reset(plan, blank);
    return false;
}

static void snapshot_clear(void *snapshot)
{
    array_clear(&((struct snapshot *)snapshot)->inlinings);
}

static void memory_free(void *data)
{
    struct memory *memory = data;
    array_unref(memory->unlimited);
    array_unref(memory->limited);
    g_free(memory);
}

static struct memory memory_of(const struct policy_job *job)
{
    if (!job->memory)
        return (struct memory){0};
    if (!job->memory->data) {
        const struct resolved_params first = resolve_defaults(job->param, false),
                                     second = resolve_defaults(job->param, true);
        bool alike = first.min_gain == second.min_gain && first.anticipate == second.anticipate;
        struct memory *memory = g_new(struct memory, 1);
        memory->unlimited = array_new_owning(SnapshotArray, snapshot_clear);
        memory->limited =
            alike ? array_ref(memory->unlimited) : array_new_owning(SnapshotArray, snapshot_clear);
        *job->memory = (struct policy_memory){memory, memory_free};
    }
    return *(struct memory *)job->memory->data;
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    const struct memory memory = memory_of(job);
    struct plan *blank = plan_clone(job->plan);
    if (!search_without_limit(job, blank, memory.unlimited))
        search_plan(job, blank, memory.limited, INFINITY);
    plan_free(blank);
    if (job->param[WHOLE] != 0)
        plan_veto_growth(job->plan);
    return true;
}

const struct policy policy_cluster = {
    .name = "cluster",
    .summary = "one budget for the whole program, spent on calls together with those that make them pay",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
};
