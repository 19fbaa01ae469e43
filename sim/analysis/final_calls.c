/*
 * A call is identified by its chain of call sites, which is the same in the policy's plan and in each step's
 * trees. Chains are kept in a trie that starts at the callee and goes outwards. So walking up from a site in
 * the binary passes every call that the site is a copy of.
 */
#include "sim/analysis/final_calls.h"

#include "callgraph/support/pair_map.h"
#include "sim/analysis/frames.h"

struct chain {
    struct final_call call;
    const struct listed_decision
        *representative;    /* a decision in the module whose copy represents the call */
    const struct site *own; /* in the binary, in the function's own body */
};
DEFINE_ARRAY(ChainArray, struct chain);

struct trie {
    const struct outcomes *outcomes;
    GHashTable *children;
    ChainArray *chains; /* for each node */
};

const char *fate_word(enum fate fate)
{
    static const char *const words[FATE_COUNT] = {"policy", "cleanup", "copies", "called", "removed"};
    return words[fate];
}

static struct chain *chain_at(const struct trie *trie, uint32_t node)
{
    return &trie->chains->at[node];
}

static uint32_t child_of(struct trie *trie, uint32_t node, uint64_t key, bool add)
{
    uint32_t child = pair_map_get(trie->children, node, key);
    if (child == NONE && add) {
        child = trie->chains->len;
        pair_map_set(trie->children, node, key, child);
        array_push(trie->chains, (struct chain){0});
    }
    return child;
}

/*
 * Callees are keyed by their interned names, because each module has its own declaration of a library's
 * function.
 */
static uint32_t callee_node(struct trie *trie, const struct plan *plan, uint32_t callee, bool add)
{
    const char *name = callee == NONE ? NULL : callee_name(plan, plan->graph->functions[callee].body);
    return child_of(trie, NONE, (uintptr_t)name, add);
}

static uint32_t step_out(struct trie *trie, uint32_t node, const struct plan *plan, uint32_t site, bool add)
{
    uint64_t body = plan->graph->functions[plan->instances[plan->sites[site].instance].function].body;
    return child_of(trie, node, body << 32 | plan->sites[site].call, add);
}

static uint32_t site_above(const struct plan *plan, uint32_t site)
{
    return plan->instances[plan->sites[site].instance].site;
}

static uint32_t find_chain(struct trie *trie, const struct plan *plan, uint32_t site, uint32_t callee,
                           bool add)
{
    uint32_t node = callee_node(trie, plan, callee, add);
    for (; site != NONE && node != NONE; site = site_above(plan, site))
        node = step_out(trie, node, plan, site, add);
    return node;
}

/*
 * Ranks the modules that could represent a call: the one whose copy is linked is best, then one that inlined
 * it.
 */
static int rank_module(const struct trie *trie, const struct listed_decision *listed)
{
    uint32_t symbol = pipeline_symbol(trie->outcomes->runner->pipeline, listed->decision.caller);
    if (symbol != NONE && plan_facts(listed->plan, symbol)->module == listed->decision.module)
        return 2;
    return listed->decision.inlined;
}

static void take_decision(struct chain *chain, const struct listed_decision *listed)
{
    struct final_call *call = &chain->call;
    call->decisions++;
    if (listed->decision.module != chain->representative->decision.module)
        return;
    const struct listed_decision **turn =
        &call->turns[(listed->decision.step == AT_LINK ? 2 : 0) + (listed->inliner == BY_CGSCC)];
    if (!*turn || !(*turn)->decision.inlined)
        *turn = listed;
    call->count = MAX(call->count, listed->decision.count);
}

static void add_decisions(struct trie *trie)
{
    guint count = trie->outcomes->decisions->len;
    g_autofree uint32_t *nodes = g_new(uint32_t, count + 1);
    for (guint i = 0; i < count; i++) {
        const struct listed_decision *listed = outcomes_decision(trie->outcomes, i);
        nodes[i] = find_chain(trie, listed->plan, listed->decision.site, listed->decision.callee, true);
        struct chain *chain = chain_at(trie, nodes[i]);
        if (!chain->representative || rank_module(trie, listed) > rank_module(trie, chain->representative))
            chain->representative = listed;
    }
    for (guint i = 0; i < count; i++)
        take_decision(chain_at(trie, nodes[i]), outcomes_decision(trie->outcomes, i));
}

static void add_outcomes(struct trie *trie)
{
    const struct plan *plan = trie->outcomes->runner->plan;
    for (uint32_t i = 0; i < trie->outcomes->count; i++) {
        const struct outcome *outcome = &trie->outcomes->all[i];
        /*
         * Skip a target that the program lacks. Its callee is NONE, so it would be mistaken for the indirect
         * call itself.
         */
        if (outcome->callee == NONE && outcome->flow != NONE &&
            plan->graph->flows[outcome->flow].name != NONE)
            continue;
        uint32_t node = find_chain(trie, plan, outcome->site, outcome->callee, false);
        struct chain *chain = node == NONE ? NULL : chain_at(trie, node);
        if (chain && chain->representative &&
            (!chain->call.outcome || plan_facts(plan, plan_root(plan, outcome->site))->module ==
                                         chain->representative->decision.module))
            chain->call.outcome = outcome;
    }
}

static void count_copy(struct trie *trie, const struct plan *built, uint32_t index, uint32_t callee)
{
    const struct site *site = &built->sites[index];
    uint32_t node = callee_node(trie, built, callee, false);
    for (; index != NONE && node != NONE; index = site_above(built, index)) {
        node = step_out(trie, node, built, index, false);
        if (node == NONE)
            return;
        struct chain *chain = chain_at(trie, node);
        if (site->state == SITE_INLINED)
            chain->call.inlined_copies++;
        else
            chain->call.called_copies++;
        if (site_above(built, index) == NONE)
            chain->own = site;
    }
}

/* An indirect call that is left goes on calling each target that was not split off it. */
static void count_targets(struct trie *trie, const struct plan *built, uint32_t site, GHashTable *targets)
{
    const Uint32Array *list = g_hash_table_lookup(targets, plan_call(built, site));
    for (guint i = 0; list && i < list->len; i++)
        if (!plan_promoted_to(built, site, list->at[i]))
            count_copy(trie, built, site, list->at[i]);
}

/* Maps each indirect call of the facts to the targets that an inliner considered. */
static GHashTable *weighed_targets(const struct outcomes *outcomes)
{
    GHashTable *targets = g_hash_table_new_full(NULL, NULL, NULL, array_unref);
    g_autoptr(GHashTable) seen = pair_map_new();
    for (guint i = 0; i < outcomes->decisions->len; i++) {
        const struct listed_decision *listed = outcomes_decision(outcomes, i);
        const struct call *call = plan_call(listed->plan, listed->decision.site);
        if (call->kind != CALL_INDIRECT || listed->decision.callee == NONE)
            continue;
        uint32_t body = listed->plan->graph->functions[listed->decision.callee].body;
        if (pair_map_get(seen, (uintptr_t)call, body) != NONE)
            continue;
        pair_map_set(seen, (uintptr_t)call, body, 0);
        if (!g_hash_table_contains(targets, call))
            g_hash_table_insert(targets, (void *)call, array_new(Uint32Array));
        array_push((Uint32Array *)g_hash_table_lookup(targets, call), body);
    }
    return targets;
}

static void count_instance(struct trie *trie, const struct plan *built, uint32_t index, GHashTable *targets)
{
    const struct instance *instance = &built->instances[index];
    for (uint32_t call = 0; call < plan_facts(built, instance->function)->call_count; call++) {
        uint32_t site = instance->first_site + call;
        if (built->sites[site].state == SITE_FOLDED)
            continue;
        count_copy(trie, built, site, built->sites[site].callee);
        if (built->sites[site].callee == NONE)
            count_targets(trie, built, site, targets);
        FOR_EACH_PROMOTION (direct, built, &built->sites[site])
            count_copy(trie, built, direct, built->sites[direct].callee);
    }
}

static void count_binary(struct trie *trie)
{
    const struct pipeline *pipeline = trie->outcomes->runner->pipeline;
    g_autoptr(Uint32Array) instances = array_new(Uint32Array);
    g_autoptr(GHashTable) targets = weighed_targets(trie->outcomes);
    for (uint32_t f = 0; f < pipeline->graph->program->function_count; f++)
        if (pipeline->functions[f].linked)
            plan_list_instances(expanded_plan(pipeline), expanded_root(pipeline, f), instances);
    for (guint i = 0; i < instances->len; i++)
        count_instance(trie, expanded_plan(pipeline), instances->at[i], targets);
}

static void settle(struct chain *chain, const struct plan *built)
{
    struct final_call *call = &chain->call;
    for (int turn = 0; turn < CALL_TURNS; turn++)
        if (call->turns[turn] && !(call->last && call->last->decision.inlined))
            call->last = call->turns[turn];
    call->step = call->last->decision.step;
    call->reason = call->last->decision.reason;
    if (chain->own && chain->own->state == SITE_INLINED) {
        const struct instance *copy = &built->instances[chain->own->inlined];
        call->fate = copy->inliner == BY_CGSCC ? FATE_CGSCC : FATE_POLICY;
        call->step = copy->step;
        call->reason = call->last->decision.inlined ? call->reason : copy->reason;
    } else if (!chain->own && call->last->decision.inlined) {
        call->fate = call->last->inliner == BY_CGSCC ? FATE_CGSCC : FATE_POLICY;
    } else {
        call->fate = call->called_copies ? FATE_CALLED : call->inlined_copies ? FATE_IN_COPIES : FATE_REMOVED;
    }
    /*
     * A call may be inlined only in a module that imported the caller, whose copy of it is not the one that
     * is linked.
     */
    bool inlined_elsewhere = call->fate == FATE_CALLED && call->last->decision.inlined;
    for (int turn = 0; turn < CALL_TURNS && inlined_elsewhere; turn++)
        call->turns[turn] = NULL;
    if (inlined_elsewhere || (call->fate == FATE_CALLED && call->outcome && call->outcome->not_imported)) {
        call->step = AT_LINK;
        call->reason = REASON_NOT_IMPORTED;
    }
}

static int hottest_first(const void *a, const void *b)
{
    return COMPARE(((const struct final_call *)b)->count, ((const struct final_call *)a)->count);
}

FinalCallArray *final_calls(const struct outcomes *outcomes)
{
    g_autoptr(GHashTable) children = pair_map_new();
    g_autoptr(ChainArray) chains = array_new(ChainArray);
    struct trie trie = {outcomes, children, chains};
    add_decisions(&trie);
    add_outcomes(&trie);
    count_binary(&trie);
    FinalCallArray *calls = array_new(FinalCallArray);
    for (guint node = 0; node < chains->len; node++) {
        struct chain *chain = chain_at(&trie, node);
        if (!chain->representative)
            continue;
        settle(chain, expanded_plan(outcomes->runner->pipeline));
        array_push(calls, chain->call);
    }
    array_sort(calls, hottest_first);
    return calls;
}
