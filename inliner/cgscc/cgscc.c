/*
 * The CGSCC inliner's loop (InlinerPass, LLVM 19). It takes each SCC after those that it calls, tries its
 * calls in order, and then those that inlining exposed. A recursion ends as in LLVM: a call is barred if its
 * callee is among those whose inlining exposed it, and each step round another cycle doubles the cost.
 */
#include "inliner/cgscc/parts.h"

/* A cost fits 32 bits, and this keeps its doubles within 64. */
enum { MOST_DOUBLINGS = 30 };

struct cgscc *cgscc_new(struct ir_module *module)
{
    struct cgscc *cgscc = g_new(struct cgscc, 1);
    *cgscc = (struct cgscc){.module = module,
                            .plan = module->plan,
                            .states = array_new(MemberStateArray),
                            .same_callee = array_new(Uint32Array),
                            .tallies = array_new(KnownTallyArray),
                            .exposed = array_new(Uint32Array),
                            .outer_calls = array_new(OuterCallArray)};
    return cgscc;
}

void cgscc_free(struct cgscc *cgscc)
{
    void *arrays[] = {cgscc->states, cgscc->tallies, cgscc->same_callee, cgscc->exposed, cgscc->outer_calls};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_unref(arrays[i]);
    array_clear(&cgscc->calls);
    array_clear(&cgscc->histories);
    g_free(cgscc);
}

static void start_states(struct cgscc *cgscc)
{
    const MemberArray *members = cgscc->module->members;
    struct member_state *states = array_resize(cgscc->states, members->len)->at;
    uint32_t tallies = 0;
    for (guint i = 0; i < members->len; i++) {
        uint32_t function = ir_member(cgscc->module, i)->function;
        states[i] = (struct member_state){.counted_entries = cgscc->plan->functions[function].entry_count,
                                          .first_tally = tallies,
                                          .component = NONE,
                                          .node = NONE,
                                          .callers = NONE,
                                          .simplified = cgscc->plan->step == AT_LINK};
        tallies += plan_facts(cgscc->plan, function)->variant_count;
    }
    /* Those of an earlier run are known by their number. */
    array_resize_zeroed(cgscc->tallies, MAX(cgscc->tallies->len, tallies));
}

static void start_pass(struct cgscc *cgscc)
{
    const struct ir_module *module = cgscc->module;
    ir_module_prune(cgscc->module);
    cgscc->run++;
    cgscc->outer_calls_of = NONE;
    start_states(cgscc);
    uint32_t *same_callee = array_resize(cgscc->same_callee, module->edges.len)->at;
    for (guint i = 0; i < module->edges.len; i++) {
        const struct edge *edge = ir_edge(module, i);
        if (edge->site == NONE || !calls_member(cgscc, edge->site))
            continue;
        same_callee[i] = member_state(cgscc, edge->target)->callers;
        member_state(cgscc, edge->target)->callers = i;
    }
}

static void end_pass(struct cgscc *cgscc)
{
    for (guint i = 0; i < cgscc->module->members->len; i++)
        cgscc_settle_counts(cgscc, ir_member(cgscc->module, i)->function);
}

static bool in_history(const struct cgscc *cgscc, uint32_t history, uint32_t callee)
{
    for (; history != NONE; history = cgscc->histories.at[history].earlier)
        if (cgscc->histories.at[history].callee == callee)
            return true;
    return false;
}

static void queue_exposed(struct cgscc *cgscc, struct waiting_call call)
{
    struct plan *plan = cgscc->plan;
    const struct site *inlined = &plan->sites[call.site];
    uint32_t cycle = member_state(cgscc, inlined->callee)->component;
    bool other_cycle = cycle != member_state(cgscc, plan_root(plan, call.site))->component;
    array_push(&cgscc->histories, (struct history){inlined->callee, call.history});
    for (guint i = cgscc->exposed->len; i-- > 0;) {
        struct waiting_call exposed = {cgscc->exposed->at[i], cgscc->histories.len - 1};
        if (!calls_member(cgscc, exposed.site))
            continue;
        struct site *site = &plan->sites[exposed.site];
        if (other_cycle && member_state(cgscc, site->callee)->component == cycle)
            site->doublings = (uint8_t)MIN(inlined->doublings + 1, MOST_DOUBLINGS);
        array_push(&cgscc->calls, (struct waiting_call){exposed.site, exposed.history});
    }
}

/* A body goes with its last use, and so do the uses that it makes. */
static void delete_if_unused(struct cgscc *cgscc, uint32_t function)
{
    struct plan *plan = cgscc->plan;
    if (plan->functions[function].uses || !linkage_discardable(plan->functions[function].linkage))
        return;
    member_state(cgscc, function)->deleted = true;
    plan_list_sites(plan, plan->functions[function].instance, array_resize(cgscc->exposed, 0));
    for (guint i = 0; i < cgscc->exposed->len; i++)
        if (plan->sites[cgscc->exposed->at[i]].callee != NONE)
            plan->functions[plan->sites[cgscc->exposed->at[i]].callee].uses--;
}

/* Gives whether it was inlined. */
static bool try_call(struct cgscc *cgscc, struct waiting_call call)
{
    struct plan *plan = cgscc->plan;
    uint32_t callee = plan->sites[call.site].callee, caller = plan_root(plan, call.site);
    if (member_state(cgscc, caller)->deleted)
        return false;
    cgscc_settle_counts(cgscc, caller);
    plan->sites[call.site].barred |= in_history(cgscc, call.history, callee);
    struct decision decision = cgscc_advise(cgscc, call.site);
    decision.inlined = decision.inlined && cgscc_inline(cgscc, call.site);
    cgscc_record(cgscc, decision);
    if (decision.inlined) {
        queue_exposed(cgscc, call);
        delete_if_unused(cgscc, callee);
    }
    return decision.inlined;
}

/* Gives whether any call within the SCC was inlined. */
static bool inline_in_component(struct cgscc *cgscc, const uint32_t *functions, uint32_t count)
{
    struct plan *plan = cgscc->plan;
    uint32_t component = cgscc->component_count++;
    cgscc->calls.len = 0;
    cgscc->histories.len = 0;
    for (uint32_t f = 0; f < count; f++) {
        member_state(cgscc, functions[f])->component = component;
        plan_list_sites(plan, plan->functions[functions[f]].instance, array_resize(cgscc->exposed, 0));
        for (guint i = 0; i < cgscc->exposed->len; i++)
            if (calls_member(cgscc, cgscc->exposed->at[i]))
                array_push(&cgscc->calls, (struct waiting_call){cgscc->exposed->at[i], NONE});
    }
    bool internal = false;
    for (guint i = 0; i < cgscc->calls.len && !plan->overflowed; i++) {
        struct waiting_call call = cgscc->calls.at[i];
        if (try_call(cgscc, call))
            internal |= member_state(cgscc, plan->sites[call.site].callee)->component == component;
    }
    cgscc->outer_calls_of = NONE;
    return internal;
}

/* `order` has NONE after each SCC. */
static uint32_t component_length(const Uint32Array *order, guint first)
{
    uint32_t count = 0;
    while (order->at[first + count] != NONE)
        count++;
    return count;
}

static bool simplifies_away(const struct plan *plan, const struct instance *instance, const struct site *site)
{
    if (site->state == SITE_FOLDED)
        return false;
    /* A tail recursion becomes a loop only in its own function. A copy that the loader made keeps the call.
     */
    if (site->dropped)
        return instance->site == NONE || site->callee != instance->function;
    /* The profiled build inlined every trivial call too. If a block left no trace in any of those copies, it
     * was dead there. */
    return site->counted && instance->site != NONE && plan->sites[instance->site].trivial &&
           graph_infers_call(plan->graph, instance->function, site->call);
}

static bool never_returns(const struct cgscc *cgscc, uint32_t function)
{
    return function != NONE && cgscc->module->places[function] != NONE &&
           plan_facts(cgscc->plan, function)->flags & FUNCTION_NORETURN;
}

/* Simplifying puts `unreachable` after a call that never returns, which makes a dead end of its whole block.
 */
static void mark_dead_ends(struct cgscc *cgscc, uint32_t function)
{
    struct plan *plan = cgscc->plan;
    if (!cgscc->has_noreturn || plan->functions[function].instance == NONE)
        return;
    g_autoptr(OpenSiteArray) open = array_new(OpenSiteArray);
    plan_open_sites(plan, plan->functions[function].instance, open);
    bool dead_end = false;
    for (guint i = open->len; i-- > 0;) {
        struct site *site = &plan->sites[open->at[i].site];
        dead_end |= never_returns(cgscc, site->callee);
        site->dead_end |= dead_end;
        dead_end &= !site->invoke && !open->at[i].starts_block;
    }
}

/* A link begins with code that is simplified, and its imports may show that a callee never returns. */
static void find_noreturn(struct cgscc *cgscc)
{
    const MemberArray *members = cgscc->module->members;
    cgscc->has_noreturn = false;
    for (guint i = 0; i < members->len; i++)
        cgscc->has_noreturn |= never_returns(cgscc, ir_member(cgscc->module, i)->function);
    for (guint i = 0; i < members->len && cgscc->plan->step == AT_LINK; i++)
        mark_dead_ends(cgscc, ir_member(cgscc->module, i)->function);
}

/* All that the passes between inlinings change here is that some calls go, and some come to a dead end. */
static void simplify(struct cgscc *cgscc, uint32_t function)
{
    struct plan *plan = cgscc->plan;
    struct member_state *state = member_state(cgscc, function);
    if (state->simplified || state->deleted)
        return;
    state->simplified = true;
    plan_list_instances(plan, plan->functions[function].instance, array_resize(cgscc->exposed, 0));
    for (guint i = cgscc->exposed->len; i-- > 0;) {
        const struct instance *instance = &plan->instances[cgscc->exposed->at[i]];
        uint32_t end = instance->first_site + instance->call_count;
        for (uint32_t site = instance->first_site; site < end; site++)
            if (simplifies_away(plan, instance, &plan->sites[site]))
                plan_drop(plan, site);
    }
    mark_dead_ends(cgscc, function);
}

static void mark_simplified(struct cgscc *cgscc, const uint32_t *functions, uint32_t count)
{
    for (uint32_t f = 0; f < count; f++)
        simplify(cgscc, functions[f]);
}

/* When inlining has split an SCC, the pass manager visits each of its parts. */
static void visit_parts(struct cgscc *cgscc, const uint32_t *functions, uint32_t count)
{
    g_autoptr(Uint32Array) parts = array_new(Uint32Array);
    cgscc_split(cgscc, functions, count, parts);
    if (parts->len == count + 1 && component_length(parts, 0) == count)
        return;
    for (guint first = 0, length = 0; first < parts->len; first += length + 1) {
        length = component_length(parts, first);
        inline_in_component(cgscc, &parts->at[first], length);
        mark_simplified(cgscc, &parts->at[first], length);
    }
}

static void inline_bottom_up(struct cgscc *cgscc)
{
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    cgscc_order(cgscc, order);
    for (guint first = 0, length = 0; first < order->len; first += length + 1) {
        const uint32_t *functions = &order->at[first];
        length = component_length(order, first);
        if (inline_in_component(cgscc, functions, length))
            visit_parts(cgscc, functions, length);
        mark_simplified(cgscc, functions, length);
    }
}

uint64_t cgscc_run(struct cgscc *cgscc, struct cgscc_options options, struct answers *answers)
{
    cgscc->answers = answers;
    cgscc->options = options;
    cgscc->inlined = 0;
    if (rules_flag(&cgscc->plan->rules, P_CGSCC)) {
        if (options.promotes && options.profile)
            cgscc_promote(cgscc);
        start_pass(cgscc);
        find_noreturn(cgscc);
        if (cgscc_inline_always(cgscc)) {
            end_pass(cgscc);
            start_pass(cgscc);
        }
        inline_bottom_up(cgscc);
        end_pass(cgscc);
    }
    ir_module_prune(cgscc->module);
    return cgscc->inlined;
}
