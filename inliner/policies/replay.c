/*
 * LLVM's AutoFDO inliner (inlineHotFunctions, LLVM 19). In rounds, it inlines every call with a profile
 * in each basic block that has a hot one, until a round changes nothing.
 */
#include "inliner/loader/loader.h"
#include "inliner/policy.h"

struct scratch {
    GArray *open, *next; /* of struct open_site: this round's calls, and the next one's */
    GArray *found;       /* of struct candidate, beside `open` */
    GArray *attempts;    /* of struct attempt */
    uint32_t seen_sites; /* The sites from here on are new in this round. */
};

struct attempt {
    struct candidate candidate;
    enum reason reason;
};

static bool is_hot(struct loader *loader, uint32_t node)
{
    const struct rules *rules = &loader->plan->rules;
    uint64_t total = tracker_samples(loader->tracker, node).total;
    bool listed =
        rules->symbol_list && !(plan_facts(loader->plan, loader->function)->flags & FUNCTION_ACCURATE);
    return listed ? total > rules->cold_count : total >= rules->hot_count;
}

/* This test never allows a callee that calls itself. */
static bool is_cheap(struct loader *loader, uint32_t site)
{
    struct rules *rules = &loader->plan->rules;
    if (!rules_flag(rules, P_INLINE_SIZE))
        return false;
    double allowed = rules->values[P_RECURSIVE_INLINE];
    rules->values[P_RECURSIVE_INLINE] = 0;
    struct price price = plan_price(loader->plan, site, BODY_CURRENT);
    rules->values[P_RECURSIVE_INLINE] = allowed;
    return price.verdict == VERDICT_ALWAYS ||
           (price.verdict == VERDICT_BY_COST && plan_under_threshold(loader->plan, price.cost - 1, false));
}

static void find_contexts(struct loader *loader, struct scratch *scratch)
{
    g_array_set_size(scratch->found, scratch->open->len);
    for (guint i = 0; i < scratch->open->len; i++) {
        uint32_t site = ELEMENTS(scratch->open, struct open_site)[i].site,
                 node = loader_context(loader, site);
        struct candidate candidate = {site, node,
                                      node == NONE ? 0 : tracker_samples(loader->tracker, node).total};
        ELEMENTS(scratch->found, struct candidate)[i] = candidate;
        if (node != NONE && site >= scratch->seen_sites && tracker_entry(loader->tracker, node))
            g_array_append_val(loader->refused, candidate);
    }
    scratch->seen_sites = loader->plan->site_count;
}

static void choose_in_block(struct loader *loader, struct scratch *scratch, guint first, guint end)
{
    const struct candidate *found = ELEMENTS(scratch->found, struct candidate);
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
            g_array_append_val(scratch->attempts, attempt);
        else
            loader_refuse(loader, found[i], REASON_COLD);
    }
}

/* The last block comes first. */
static void choose_attempts(struct loader *loader, struct scratch *scratch)
{
    g_array_set_size(scratch->attempts, 0);
    for (guint end = scratch->open->len, first = end; first-- > 0;) {
        if (!first || ELEMENTS(scratch->open, struct open_site)[first].starts_block) {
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
        uint32_t node = ELEMENTS(loader->targets, uint32_t)[i];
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
            ELEMENTS(scratch->next, struct open_site)[first].starts_block = true;
    }
    struct open_site itself = {site, true};
    g_array_append_val(scratch->next, itself);
}

/* Replaces each inlined call by the calls that it exposed. */
static void expand(struct loader *loader, struct scratch *scratch)
{
    bool new_block = false;
    g_array_set_size(scratch->next, 0);
    for (guint i = 0; i < scratch->open->len; i++) {
        struct open_site open = ELEMENTS(scratch->open, struct open_site)[i];
        const struct site *site = &loader->plan->sites[open.site];
        guint first = scratch->next->len;
        bool after = site->callee == NONE && site->promoted != NONE;
        if (after)
            expand_indirect(loader, scratch, open.site);
        else
            after = plan_expand_site(loader->plan, open.site, scratch->next);
        new_block |= open.starts_block;
        if (scratch->next->len > first)
            ELEMENTS(scratch->next, struct open_site)[first].starts_block |= new_block;
        new_block = after || (new_block && scratch->next->len == first);
    }
    GArray *done = scratch->open;
    scratch->open = scratch->next;
    scratch->next = done;
}

static void inline_function(struct loader *loader, void *data)
{
    struct scratch *scratch = data;
    scratch->seen_sites = 0;
    g_array_set_size(scratch->open, 0);
    plan_open_sites(loader->plan, loader_root(loader), scratch->open);
    for (bool changed = true; changed; expand(loader, scratch)) {
        find_contexts(loader, scratch);
        choose_attempts(loader, scratch);
        changed = false;
        for (guint i = 0; i < scratch->attempts->len; i++)
            changed |= try_attempt(loader, ELEMENTS(scratch->attempts, struct attempt)[i]);
    }
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    g_autoptr(GArray) open = ARRAY_OF(struct open_site);
    g_autoptr(GArray) next = ARRAY_OF(struct open_site);
    g_autoptr(GArray) found = ARRAY_OF(struct candidate);
    g_autoptr(GArray) attempts = ARRAY_OF(struct attempt);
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
