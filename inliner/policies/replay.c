/*
 * LLVM's AutoFDO inliner (inlineHotFunctions, LLVM 19). In rounds, it inlines every call with a profile
 * in each basic block that has a hot one, until a round changes nothing.
 */
#include "inliner/loader/loader.h"
#include "inliner/policy.h"

struct attempt {
    struct candidate candidate;
    enum reason reason;
};
DEFINE_ARRAY(AttemptArray, struct attempt);

struct scratch {
    OpenSiteArray *open, *next; /* this round's calls, and the next one's */
    CandidateArray *found;      /* one for each entry of `open` */
    AttemptArray *attempts;
    uint32_t seen_sites; /* The sites from here on are new in this round. */
};

static bool is_hot(struct loader *loader, uint32_t node)
{
    const struct rules *rules = &loader->plan->rules;
    uint64_t total = tracker_samples(loader->tracker, node).total;
    bool listed =
        rules->symbol_list && !(plan_facts(loader->plan, loader->function)->flags & FUNCTION_ACCURATE);
    struct validity *validity = &loader->plan->validity;
    return listed ? !count_is_cold(validity, rules, total) : count_is_hot(validity, rules, total);
}

/*
 * Whether a cold call is cheap enough to inline. A recursive callee never is, whatever recursive-inline says.
 */
static bool is_cheap(struct loader *loader, uint32_t site)
{
    struct rules *rules = &loader->plan->rules;
    if (!rules_flag(rules, P_INLINE_SIZE))
        return false;
    double allowed = rules->values[P_RECURSIVE_INLINE];
    rules->values[P_RECURSIVE_INLINE] = 0;
    struct price price = loader_price(loader, site);
    rules->values[P_RECURSIVE_INLINE] = allowed;
    return price.verdict == VERDICT_ALWAYS ||
           (price.verdict == VERDICT_BY_COST &&
            cost_is_under(&loader->plan->validity, rules, price.cost - 1, false));
}

static void find_contexts(struct loader *loader, struct scratch *scratch)
{
    array_resize(scratch->found, scratch->open->len);
    for (guint i = 0; i < scratch->open->len; i++) {
        uint32_t site = scratch->open->at[i].site, node = loader_context(loader, site);
        struct candidate candidate = {site, node,
                                      node == NONE ? 0 : tracker_samples(loader->tracker, node).total};
        scratch->found->at[i] = candidate;
        if (node != NONE && site >= scratch->seen_sites && tracker_entry(loader->tracker, node))
            array_push(loader->refused, candidate);
    }
    scratch->seen_sites = loader->plan->site_count;
}

static void choose_in_block(struct loader *loader, struct scratch *scratch, guint first, guint end)
{
    const struct candidate *found = scratch->found->at;
    bool hot_block = false;
    for (guint i = first; i < end; i++)
        hot_block |= found[i].node != NONE && is_hot(loader, found[i].node);
    for (guint i = first; i < end; i++) {
        if (found[i].node == NONE)
            continue;
        struct attempt attempt = {found[i], hot_block ? REASON_HOT_BLOCK : REASON_CHEAP};
        if (is_hot(loader, found[i].node))
            attempt.reason = REASON_HOT;
        if (hot_block || is_cheap(loader, found[i].site))
            array_push(scratch->attempts, attempt);
        else
            loader_refuse(loader, found[i], REASON_COLD);
    }
}

/* Chooses the calls to try in this round, starting with the last basic block. */
static void choose_attempts(struct loader *loader, struct scratch *scratch)
{
    array_resize(scratch->attempts, 0);
    for (guint end = scratch->open->len, first = end; first-- > 0;) {
        if (!first || scratch->open->at[first].starts_block) {
            choose_in_block(loader, scratch, first, end);
            end = first;
        }
    }
}

static bool try_attempt(struct loader *loader, struct attempt attempt)
{
    uint32_t site = attempt.candidate.site;
    if (loader->plan->sites[site].callee != NONE || plan_call(loader->plan, site)->kind != CALL_INDIRECT)
        return loader_inline(loader, attempt.candidate, attempt.reason) != NONE;
    uint64_t sum = loader_targets(loader, site);
    bool changed = false, tried = false;
    for (guint i = 0; i < loader->targets->len; i++) {
        uint32_t node = loader->targets->at[i];
        if (!is_hot(loader, node))
            continue;
        tried = true;
        changed |=
            loader_promote(loader, (struct candidate){site, node, tracker_entry(loader->tracker, node)},
                           sum) != NONE;
    }
    if (!tried)
        loader_refuse(loader, attempt.candidate, REASON_COLD);
    return changed;
}

/* Lists what an indirect call has become: the promotions of this round, then the call itself. */
static void expand_indirect(struct loader *loader, struct scratch *scratch, uint32_t site)
{
    struct plan *plan = loader->plan;
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[site]) {
        guint first = scratch->next->len;
        if (direct >= scratch->seen_sites)
            plan_expand_site(plan, direct, scratch->next);
        if (scratch->next->len > first)
            scratch->next->at[first].starts_block = true;
    }
    struct open_site itself = {site, true};
    array_push(scratch->next, itself);
}

/* Replaces each inlined call by the calls that it exposed. */
static void expand(struct loader *loader, struct scratch *scratch)
{
    bool new_block = false;
    array_resize(scratch->next, 0);
    for (guint i = 0; i < scratch->open->len; i++) {
        struct open_site open = scratch->open->at[i];
        const struct site *site = &loader->plan->sites[open.site];
        guint first = scratch->next->len;
        bool after = site->callee == NONE && site->promoted != NONE;
        if (after)
            expand_indirect(loader, scratch, open.site);
        else
            after = plan_expand_site(loader->plan, open.site, scratch->next);
        new_block |= open.starts_block;
        if (scratch->next->len > first)
            scratch->next->at[first].starts_block |= new_block;
        new_block = after || (new_block && scratch->next->len == first);
    }
    OpenSiteArray *done = scratch->open;
    scratch->open = scratch->next;
    scratch->next = done;
}

static void inline_function(struct loader *loader, void *data)
{
    struct scratch *scratch = data;
    scratch->seen_sites = 0;
    array_resize(scratch->open, 0);
    plan_open_sites(loader->plan, loader_root(loader), scratch->open);
    for (bool changed = true; changed; expand(loader, scratch)) {
        find_contexts(loader, scratch);
        choose_attempts(loader, scratch);
        changed = false;
        for (guint i = 0; i < scratch->attempts->len; i++)
            changed |= try_attempt(loader, scratch->attempts->at[i]);
    }
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    g_autoptr(OpenSiteArray) open = array_new(OpenSiteArray);
    g_autoptr(OpenSiteArray) next = array_new(OpenSiteArray);
    g_autoptr(CandidateArray) found = array_new(CandidateArray);
    g_autoptr(AttemptArray) attempts = array_new(AttemptArray);
    loader_run(plan, false, inline_function, &(struct scratch){open, next, found, attempts, 0});
    return true;
}

const struct policy policy_replay = {
    .name = "replay",
    .summary =
        "LLVM's AutoFDO inliner: top-down, every call with a profile in a hot block, with no growth limit",
    .run = run,
    .is_loader = true,
    .ignores_cgscc = true,
};
