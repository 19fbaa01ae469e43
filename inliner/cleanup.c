/*
 * The bottom-up pass. It copies no trees: a finished function is a cost, some bytes and a list of the
 * calls that it still makes, and inlining it adds those to its caller.
 */
#include "callgraph/support/components.h"
#include "inliner/cleanup_parts.h"

#include <string.h>

/* Exposed calls are tried this many levels down, which ends the unrolling of cycles. */
enum { EXPOSED_DEPTH = 8 };

struct cleanup *cleanup_new(const struct graph *graph)
{
    const struct program *program = graph->program;
    struct cleanup *cleanup = g_new0(struct cleanup, 1);
    struct cleanup_work *work = cleanup->work = g_new0(struct cleanup_work, 1);
    cleanup->functions = g_new0(struct late_function, program->function_count + 1);
    cleanup->decisions = ARRAY_OF(struct late_decision);
    work->cleanup = cleanup;
    work->traits = traits_new(graph);
    work->functions = g_new0(struct function_work, program->function_count + 1);
    work->priced = g_new0(struct priced, work->traits[program->function_count].first_variant);
    work->gathered = g_array_sized_new(FALSE, FALSE, sizeof(struct late_call), 1);
    work->sites = ARRAY_OF(struct site_work);
    work->instances = ARRAY_OF(struct piece);
    work->earlier = ARRAY_OF(uint32_t);
    work->same_callee = ARRAY_OF(uint32_t);
    work->first_calls = ARRAY_OF(struct late_call);
    work->calls = ARRAY_OF(struct late_call);
    work->priced_calls = ARRAY_OF(struct late_call);
    work->pending = ARRAY_OF(uint32_t);
    work->open = ARRAY_OF(uint32_t);
    work->margins = g_array_new(FALSE, FALSE, 2 * sizeof(int64_t));
    return cleanup;
}

void cleanup_free(struct cleanup *cleanup)
{
    if (!cleanup)
        return;
    struct cleanup_work *work = cleanup->work;
    GArray *arrays[] = {work->sites,       work->instances, work->earlier,  work->same_callee,
                        work->first_calls, work->calls,     work->open,     work->priced_calls,
                        work->pending,     work->margins,   work->gathered, cleanup->decisions};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(work->traits);
    g_free(work->functions);
    g_free(work->priced);
    g_free(work);
    g_free(cleanup->functions);
    g_free(cleanup);
}

static void start(struct cleanup_work *work)
{
    const struct plan *plan = work->plan;
    uint32_t count = plan->graph->program->function_count;
    work->run++;
    work->margins_of = NONE;
    work->cleanup->inlined = 0;
    memset(work->cleanup->functions, 0, (count + 1) * sizeof *work->cleanup->functions);
    for (uint32_t f = 0; f < count; f++)
        work->functions[f] = (struct function_work){.component = NONE, .instances = NONE, .callers = NONE};
    g_array_set_size(work->sites, plan->site_count);
    g_array_set_size(work->instances, plan->instance_count);
    g_array_set_size(work->earlier, plan->instance_count);
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        ELEMENTS(work->earlier, uint32_t)[i] = work->functions[plan->instances[i].root].instances;
        work->functions[plan->instances[i].root].instances = i;
    }
    GArray *emptied[] = {work->cleanup->decisions, work->first_calls, work->same_callee, work->calls,
                         work->priced_calls};
    for (size_t i = 0; i < G_N_ELEMENTS(emptied); i++)
        g_array_set_size(emptied[i], 0);
}

/* A function that may be dropped goes with its last use, and so do the uses that it makes. */
static void drop_use(struct cleanup_work *work, uint32_t id)
{
    struct function_work *function = &work->functions[id];
    enum linkage linkage = work->traits[id].linkage;
    if (--function->uses || function->progress == ENTERED || linkage == LINKAGE_EXTERNAL ||
        linkage == LINKAGE_KEPT)
        return;
    bool finished = function->progress == FINISHED;
    struct span span = finished ? instance_piece(work, id)->calls : function->first_calls;
    const struct late_call *calls = ELEMENTS(finished ? work->calls : work->first_calls, struct late_call);
    for (uint32_t i = span.first; i < span_end(span); i++)
        if (calls[i].callee != NONE)
            work->functions[calls[i].callee].uses--;
    if (!finished && linkage == LINKAGE_LOCAL)
        function->progress = UNSEEN;
}

struct caller {
    uint32_t id;
    int64_t cost;
    uint32_t history[EXPOSED_DEPTH];
};

static bool in_history(const struct caller *caller, unsigned depth, uint32_t callee)
{
    for (unsigned i = 0; i < depth; i++)
        if (caller->history[i] == callee)
            return true;
    return false;
}

static bool decide(struct cleanup_work *work, struct caller *caller, const struct late_call *call,
                   unsigned depth)
{
    if (!call->variant || depth == EXPOSED_DEPTH || in_history(caller, depth, call->callee) ||
        work->functions[call->callee].progress == UNSEEN || !rules_flag(&work->plan->rules, P_CLEANUP))
        return false;
    struct late_decision decision = judge_late_call(work, caller->id, call, caller->cost);
    decision.exposed = depth;
    if (work->options & CLEANUP_RECORD && (decision.inlined || !depth))
        g_array_append_val(work->cleanup->decisions, decision);
    return decision.inlined;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by EXPOSED_DEPTH
static void try_call(struct cleanup_work *work, struct caller *caller, struct late_call call, unsigned depth)
{
    if (!decide(work, caller, &call, depth)) {
        g_array_append_val(work->calls, call);
        return;
    }
    const struct piece piece = *piece_of_callee(work, &call);
    struct function_work *callee = &work->functions[call.callee];
    struct site_work *site = site_work(work, call.site);
    double share = call.weight > 0 ? call.weight / MAX(callee->entries, call.weight) : 0;
    piece_add_copy(work, &site->piece, &piece, &call, caller->id);
    site->fixed |= depth > 0;
    site->share = depth ? site->share : share;
    site->inlined = true;
    caller->cost += piece.cost;
    caller->history[depth] = call.callee;
    callee->entries_left -= call.weight;
    work->cleanup->inlined++;

    for (uint32_t i = piece.calls.first; i < span_end(piece.calls); i++)
        if (ELEMENTS(work->priced_calls, struct late_call)[i].callee != NONE)
            work->functions[ELEMENTS(work->priced_calls, struct late_call)[i].callee].uses++;
    drop_use(work, call.callee);
    for (uint32_t i = piece.calls.first; i < span_end(piece.calls); i++) {
        struct late_call exposed = ELEMENTS(work->priced_calls, struct late_call)[i];
        exposed.weight *= share;
        exposed.site = call.site;
        exposed.rare |= call.rare;
        /* Each step round a cycle that the caller is not part of doubles the cost. */
        if (exposed.callee != NONE && callee->component != work->functions[caller->id].component &&
            callee->component == work->functions[exposed.callee].component)
            exposed.doublings = (uint8_t)MIN(call.doublings + 1, EXPOSED_DEPTH);
        exposed.dead_end |= call.dead_end && !piece.branches;
        try_call(work, caller, exposed, depth + 1);
    }
}

/* Sites are worked through depth first, so the calls under an instance lie side by side. */
static void absorb(struct piece *to, const struct piece *part)
{
    piece_add(to, part);
    if (part->calls.count)
        to->calls.first = to->calls.count ? MIN(to->calls.first, part->calls.first) : part->calls.first;
    to->calls.count += part->calls.count;
}

static void inline_into(struct cleanup_work *work, uint32_t id)
{
    const struct plan *plan = work->plan;
    const uint32_t *earlier = ELEMENTS(work->earlier, uint32_t);
    struct caller caller = {.id = id};
    for (uint32_t i = work->functions[id].instances; i != NONE; i = earlier[i]) {
        const struct variant *variant =
            i == id ? work->traits[id].variants : plan->sites[plan->instances[i].site].variant;
        *instance_piece(work, i) = piece_of_instance(work, i, variant);
        caller.cost += instance_piece(work, i)->cost;
    }
    const struct late_call *calls = ELEMENTS(work->first_calls, struct late_call);
    for (uint32_t i = work->functions[id].first_calls.first, end = span_end(work->functions[id].first_calls);
         i < end;) {
        uint32_t site = calls[i].site, first = work->calls->len;
        for (; i < end && calls[i].site == site; i++)
            try_call(work, &caller, calls[i], 0);
        site_work(work, site)->piece.calls = (struct span){first, work->calls->len - first};
        absorb(instance_piece(work, plan->sites[site].instance), &site_work(work, site)->piece);
    }
    for (uint32_t i = work->functions[id].instances; i != id; i = earlier[i])
        absorb(instance_piece(work, plan->sites[plan->instances[i].site].instance), instance_piece(work, i));
}

static void finish_function(struct cleanup_work *work, uint32_t id)
{
    if (work->functions[id].progress != FOUND || !work->traits[id].variants)
        return;
    work->functions[id].progress = ENTERED;
    inline_into(work, id);
    work->functions[id].progress = FINISHED;
}

/* An indirect call counts as an edge from the function to itself, which changes nothing. */
static uint32_t follow(void *data, uint32_t id, uint32_t edge)
{
    const struct cleanup_work *work = data;
    struct span calls = work->functions[id].first_calls;
    if (edge == calls.count)
        return NONE;
    uint32_t callee = ELEMENTS(work->first_calls, struct late_call)[calls.first + edge].callee;
    return callee == NONE ? id : callee;
}

/* Within a cycle, LLVM starts where it entered, so callers mostly come before their callees. */
static void inline_in_component(void *data, GArray *members)
{
    struct cleanup_work *work = data;
    const uint32_t *ids = ELEMENTS(members, uint32_t);
    for (guint i = 0; i < members->len; i++)
        work->functions[ids[i]].component = ids[0];
    for (guint i = members->len; i-- > 0;)
        finish_function(work, ids[i]);
}

void cleanup_run(struct cleanup *cleanup, struct plan *plan, unsigned options)
{
    struct cleanup_work *work = cleanup->work;
    work->plan = plan;
    work->options = options;
    start(work);
    find_calls(work);
    uint32_t count = plan->graph->program->function_count;
    if (rules_flag(&plan->rules, P_CLEANUP))
        components_visit(&(struct digraph){count, follow, inline_in_component, work});
    else
        for (uint32_t f = 0; f < count; f++)
            finish_function(work, f);
    link_program(work);
}
