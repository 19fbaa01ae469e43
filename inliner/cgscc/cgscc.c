/*
 * The CGSCC inliner's loop (InlinerPass, LLVM 19). It takes each SCC after those that it calls. LLVM keeps
 * one queue for an SCC: first all its calls, function by function, and then those that inlining has exposed.
 * That is the same as visiting the functions in rounds, each time for the calls that the round before
 * exposed.
 */
#include "inliner/cgscc/trace.h"

/* How many functions ahead a trace is fetched from memory. */
enum { VISITS_AHEAD = 6 };

/* Each traced round makes a new tree of a function, so very many would take the square of their number. */
enum { MOST_TRACED_ROUNDS = 8 };

/* So few visits cost little to record, whether or not a later run has a use for them. */
enum { SMALL_CYCLE = 8 };

struct cgscc *cgscc_new(struct ir_module *module)
{
    struct cgscc *cgscc = g_new(struct cgscc, 1);
    *cgscc = (struct cgscc){.module = module,
                            .drafts.module = module,
                            .tracer = tracer_new(),
                            .fruitless_passes =
                                g_new0(uint32_t, 2 * (size_t)module->graph->program->function_count)};
    return cgscc;
}

void cgscc_free(struct cgscc *cgscc)
{
    void *arrays[] = {&cgscc->states, &cgscc->first_calls, &cgscc->waiting,     &cgscc->histories,
                      &cgscc->listed, &cgscc->marked,      &cgscc->outer_calls, &cgscc->opened};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
    drafts_clear(&cgscc->drafts);
    tracer_free(cgscc->tracer);
    g_free(cgscc->fruitless_passes);
    g_free(cgscc);
}

static void start_pass(struct cgscc *cgscc)
{
    const struct ir_module *module = cgscc->module;
    drafts_start(&cgscc->drafts);
    cgscc->question.tree = NULL;
    array_resize(&cgscc->states, module->members.len);
    for (uint32_t i = 0; i < module->members.len; i++)
        *member_state(cgscc, i) = (struct member_state){.counted_entries = member_at(cgscc, i)->entry_count,
                                                        .component = NONE,
                                                        .node = NONE,
                                                        .callers = NONE,
                                                        .simplified = module->step == AT_LINK};
}

/* Decisions point into the bodies that did not last, too. */
static void end_pass(struct cgscc *cgscc)
{
    ir_module_prune(cgscc->module);
    bool all = cgscc->options.record || cgscc->module->log->decisions.len;
    for (uint32_t i = 0; i < cgscc->module->members.len; i++)
        if (all || !member_at(cgscc, i)->removed)
            cgscc_update_counts(cgscc, i);
}

static void list_first_calls(struct cgscc *cgscc)
{
    const struct ir_module *module = cgscc->module;
    cgscc->first_calls.len = 0;
    FOR_EACH_IR_MEMBER (member, module) {
        uint32_t caller = (uint32_t)(member - module->members.at);
        for (uint32_t i = member->edges.first; i < span_end(member->edges); i++) {
            const struct edge *edge = &module->edges.at[i];
            member_state(cgscc, caller)->first_call_count += edge->call != NONE;
            uint32_t callee =
                edge->call == NONE || edge->target == NONE ? NONE : module->places[edge->target];
            if (callee == NONE || callee == caller)
                continue;
            uint32_t *last = &member_state(cgscc, callee)->callers;
            *last = array_push(&cgscc->first_calls, (struct first_call){caller, edge->call, *last})->len - 1;
        }
    }
}

/* An SCC is known by its least function, which is the same from run to run. A part is told from its whole. */
static void enter_component(const struct cgscc *cgscc, const uint32_t *members, uint32_t count, bool is_part)
{
    uint32_t least = NONE;
    for (uint32_t m = 0; m < count; m++)
        least = MIN(least, member_at(cgscc, members[m])->function);
    for (uint32_t m = 0; m < count; m++) {
        member_state(cgscc, members[m])->component = (least << 1) | is_part;
        trace_rekey(cgscc, members[m]);
    }
}

/* Visits each of `round`, and leaves there those that have calls waiting. */
static bool visit_round(struct cgscc *cgscc, Uint32Array *round, bool all_calls)
{
    bool internal = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < round->len; i++) {
        if (i + VISITS_AHEAD < round->len)
            trace_prefetch(cgscc, round->at[i + VISITS_AHEAD]);
        internal |= cgscc_visit(cgscc, (struct visit){round->at[i], all_calls, .in_cycle = true});
        const struct member_state *state = member_state(cgscc, round->at[i]);
        if (state->waits && !state->deleted)
            round->at[kept++] = round->at[i];
    }
    round->len = kept;
    return internal;
}

/*
 * Tracing a cycle takes a tree between each two rounds, which is wasted while the settings lie far apart. So
 * after a few passes that found few valid traces, only a pair of passes now and then looks for them.
 */
static bool is_worth_tracing(uint32_t fruitless_passes)
{
    enum { PATIENCE = 4, PERIOD = 12 };
    return fruitless_passes < PATIENCE || fruitless_passes % PERIOD < 2;
}

/* Gives whether any call within the SCC was inlined. */
static bool inline_in_cycle(struct cgscc *cgscc, const uint32_t *members, uint32_t count)
{
    g_autoptr(Uint32Array) round = array_append(array_new(Uint32Array), members, count);
    uint32_t *fruitless = &cgscc->fruitless_passes[member_state(cgscc, *members)->component];
    bool internal = false, traces = cgscc->options.caches && is_worth_tracing((*fruitless)++);
    int rounds = 0;
    for (; traces && rounds < MOST_TRACED_ROUNDS && round->len; rounds++) {
        uint64_t redone = cgscc->totals.visits_run;
        internal |= visit_round(cgscc, round, !rounds);
        /* If the setting has changed much of the cycle, later rounds would find even fewer valid traces. */
        traces = cgscc->totals.visits_run - redone <= MAX(count / 4, SMALL_CYCLE);
        *fruitless = traces ? 0 : *fruitless;
    }
    return (round->len && cgscc_visit_to_the_end(cgscc, round, !rounds)) || internal;
}

/* `order` has NONE after each SCC. */
static uint32_t component_length(const Uint32Array *order, uint32_t first)
{
    uint32_t count = 0;
    while (order->at[first + count] != NONE)
        count++;
    return count;
}

static void simplify_cycle(struct cgscc *cgscc, const uint32_t *members, uint32_t count)
{
    for (uint32_t m = 0; m < count; m++) {
        if (m + VISITS_AHEAD < count)
            trace_prefetch(cgscc, members[m + VISITS_AHEAD]);
        if (!member_state(cgscc, members[m])->simplified)
            cgscc_visit(cgscc, (struct visit){members[m], .simplifies = true, .in_cycle = true});
    }
}

/* When inlining has split an SCC, the pass manager visits each of its parts. */
static void visit_parts(struct cgscc *cgscc, const uint32_t *members, uint32_t count)
{
    g_autoptr(Uint32Array) parts = array_new(Uint32Array);
    cgscc_split(cgscc, members, count, parts);
    if (parts->len == count + 1 && component_length(parts, 0) == count)
        return;
    for (uint32_t first = 0, length = 0; first < parts->len; first += length + 1) {
        length = component_length(parts, first);
        enter_component(cgscc, &parts->at[first], length, true);
        inline_in_cycle(cgscc, &parts->at[first], length);
        simplify_cycle(cgscc, &parts->at[first], length);
    }
}

static void inline_bottom_up(struct cgscc *cgscc)
{
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    cgscc_order(cgscc, order);
    list_first_calls(cgscc);
    traces_start(cgscc);
    for (uint32_t first = 0, length = 0, fetched = 0; first < order->len; first += length + 1) {
        const uint32_t *members = &order->at[first];
        for (; fetched < MIN(first + (2 * VISITS_AHEAD), order->len); fetched++)
            if (order->at[fetched] != NONE)
                trace_prefetch(cgscc, order->at[fetched]);
        length = component_length(order, first);
        enter_component(cgscc, members, length, false);
        if (length == 1) {
            cgscc_visit(cgscc, (struct visit){*members, .all_calls = true, .simplifies = true});
            continue;
        }
        if (inline_in_cycle(cgscc, members, length))
            visit_parts(cgscc, members, length);
        simplify_cycle(cgscc, members, length);
    }
}

/* A link begins with code that is simplified, and its imports may show that a callee never returns. */
static void mark_dead_ends_at_link(struct cgscc *cgscc)
{
    const struct ir_module *module = cgscc->module;
    bool has_noreturn = false;
    FOR_EACH_IR_MEMBER (member, module)
        has_noreturn |= module->step == AT_LINK && member->flags & FUNCTION_NORETURN;
    FOR_EACH_IR_MEMBER (member, module)
        if (has_noreturn && member->body.tree)
            cgscc_mark_dead_ends(cgscc, module->places[member->function]);
}

struct cgscc_totals cgscc_run(struct cgscc *cgscc, struct cgscc_options options)
{
    bool runs = rules_flag(&cgscc->module->rules, P_CGSCC);
    cgscc->options = options;
    cgscc->totals = (struct cgscc_totals){0};
    if (runs && options.promotes && options.profile)
        cgscc_promote(cgscc->module);
    ir_module_prune(cgscc->module);
    if (!runs)
        return cgscc->totals;
    start_pass(cgscc);
    mark_dead_ends_at_link(cgscc);
    if (cgscc_inline_always(cgscc)) {
        end_pass(cgscc);
        start_pass(cgscc);
    }
    inline_bottom_up(cgscc);
    end_pass(cgscc);
    return cgscc->totals;
}
