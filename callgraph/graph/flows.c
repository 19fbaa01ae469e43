/*
 * Works out how many calls each context makes. A profile counts a call in up to three ways: as a call
 * target, as the entries of the callee's context, and as the count of the call's block. A call that
 * the profiled binary had optimised away shows only in the last.
 */
#include "callgraph/graph/graph.h"

/* The longest cycle of frames that is looked for. */
enum { CYCLE_LENGTH = 64 };

static void add_flow(FlowArray *flows, uint64_t location, uint32_t name, uint32_t child, uint64_t weight,
                     uint64_t recorded)
{
    struct flow flow = {location, name, child, NONE, NONE, (double)weight, recorded};
    array_push(flows, flow);
}

static void add_named_flows(FlowArray *flows, const struct profile *profile, uint32_t index)
{
    const struct context *context = &profile->contexts[index];
    for (uint32_t c = context->children.first; c < span_end(context->children); c++) {
        const struct context *child = &profile->contexts[c];
        const struct record *record = profile_find_record(profile, index, child->location);
        /* In a nested profile, a target beside an inlinee counts the calls that were not inlined. */
        uint64_t target = profile->context_sensitive ? profile_target_count(profile, record, child->name) : 0;
        add_flow(flows, child->location, child->name, c, MAX(child->entry, target), target);
    }
    for (uint32_t r = context->records.first; r < span_end(context->records); r++) {
        const struct record *record = &profile->records[r];
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++) {
            const struct target *target = &profile->targets[t];
            if (!profile->context_sensitive ||
                profile_find_child(profile, index, record->location, target->name) == NONE)
                add_flow(flows, record->location, target->name, NONE, target->count, target->count);
        }
    }
}

/* What each call of the function being traced has so far. */
struct tally {
    double weight;
    uint32_t flow;
};
DEFINE_ARRAY(TallyArray, struct tally);

/* A call runs as often as its basic block. Where its flows add up to less, this adds the difference. */
static void add_block_counts(FlowArray *flows, uint32_t first, const struct graph *graph, uint32_t context,
                             TallyArray *tallies)
{
    uint32_t home = graph->home[graph->profile->contexts[context].name];
    const struct function *function = &graph->program->functions[home];
    array_resize(tallies, 0);
    struct tally *tally = array_resize_zeroed(tallies, function->call_count)->at;
    for (uint32_t f = first; f < flows->len; f++) {
        const struct flow *flow = &flows->at[f];
        const struct anchor *anchor = graph_anchor(graph, home, NONE, flow);
        if (anchor && anchor->kind != ANCHOR_SCOPE)
            tally[anchor->index] = (struct tally){tally[anchor->index].weight + flow->weight, f + 1};
    }
    uint64_t count = 0;
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct call *call = &function->calls[i];
        if (!i || function->body[i].block != function->body[i - 1].block)
            count = graph_block_count(graph, context, function, function->body[i].block);
        double missing = (double)count - tally[i].weight;
        if (missing <= 0 || !graph_counts_call(graph, call) || call->scope != NONE)
            continue;
        if (!tally[i].flow)
            add_flow(flows, graph_location(graph, &call->place), NONE, NONE, count, 0);
        else if (call->kind == CALL_DIRECT)
            flows->at[tally[i].flow - 1].weight += missing;
    }
}

static void note_home_calls(const struct graph *graph, FlowArray *flows, uint32_t first, uint32_t home)
{
    for (uint32_t f = first; f < flows->len && home != NONE; f++) {
        struct flow *flow = &flows->at[f];
        const struct anchor *anchor = graph_anchor(graph, home, NONE, flow);
        if (anchor && anchor->kind != ANCHOR_SCOPE) {
            flow->home = home;
            flow->home_call = anchor->index;
        }
    }
}

/*
 * llvm-profgen compresses recursion: it writes a repeated run of frames only once. So if a call has no
 * context of its own, and the same call made one of the frames above, it is taken to re-enter that frame's
 * context.
 */
static void note_reentry(struct graph *graph, uint32_t context, const struct flow *flow)
{
    const struct context *contexts = graph->profile->contexts;
    uint32_t at = context;
    for (int step = 0; step < CYCLE_LENGTH && contexts[at].parent != ROOT_CONTEXT; step++) {
        if (contexts[at].name == flow->name && contexts[at].location == flow->location &&
            contexts[contexts[at].parent].name == contexts[context].name) {
            graph->reentries[at] += flow->weight;
            return;
        }
        at = contexts[at].parent;
    }
}

static void trace_reentries(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    graph->reentries = g_new0(double, profile->context_count);
    for (uint32_t c = 1; c < profile->context_count && profile->context_sensitive; c++)
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++)
            if (graph->flows[f].child == NONE && graph->flows[f].name != NONE)
                note_reentry(graph, c, &graph->flows[f]);
}

/*
 * A context's entry count includes the re-entries from deeper in its recursion. Those have flows of their
 * own, so they are taken off the flow that enters it from above.
 */
static void discount_reentries(struct graph *graph, uint32_t context, struct flow *flow)
{
    const struct profile *profile = graph->profile;
    const struct record *record = profile_find_record(profile, context, flow->location);
    double counted = (double)profile_target_count(profile, record, flow->name);
    flow->weight = MAX(flow->weight - graph->reentries[flow->child], MIN(counted, flow->weight));
}

/* A call at the end of a chain of frames: it has a callee, but enters no context. */
struct last_call {
    uint64_t location;
    uint32_t caller, callee;
    double weight;
};
DEFINE_ARRAY(LastCallArray, struct last_call);

static int last_call_order(const void *left, const void *right)
{
    const struct last_call *a = left, *b = right;
    if (a->caller != b->caller || a->callee != b->callee)
        return a->caller != b->caller ? COMPARE(a->caller, b->caller) : COMPARE(a->callee, b->callee);
    return COMPARE(a->location, b->location);
}

/* The calls that enter no context, sorted, and summed by caller, place and callee. */
static LastCallArray *last_calls_of(const struct graph *graph)
{
    LastCallArray *calls = array_new(LastCallArray);
    for (uint32_t c = 1; c < graph->profile->context_count; c++) {
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++) {
            const struct flow *flow = &graph->flows[f];
            struct last_call call = {flow->location, graph->profile->contexts[c].name, flow->name,
                                     flow->weight};
            if (flow->child == NONE && flow->name != NONE)
                array_push(calls, call);
        }
    }
    array_sort(calls, last_call_order);
    struct last_call *all = calls->at;
    guint count = 0;
    for (guint i = 0; i < calls->len; i++) {
        if (count && !last_call_order(&all[count - 1], &all[i]))
            all[count - 1].weight += all[i].weight;
        else
            all[count++] = all[i];
    }
    return array_resize(calls, count);
}

/*
 * Avoids counting a call twice. A context that was cut to a maximum depth starts with frames that have no
 * samples. The call into it is already counted, as a last call of the context that its caller really ran in.
 */
static void discount_repeats(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    g_autoptr(LastCallArray) last_calls = last_calls_of(graph);
    for (uint32_t c = 1; c < profile->context_count; c++) {
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++) {
            struct flow *flow = &graph->flows[f];
            struct last_call wanted = {flow->location, profile->contexts[c].name, flow->name, 0};
            if (flow->child != NONE && graph->reentries[flow->child] > 0)
                discount_reentries(graph, c, flow);
            struct last_call *last = flow->child == NONE || profile->contexts[c].has_samples
                                         ? NULL
                                         : array_search(last_calls, &wanted, last_call_order);
            if (!last)
                continue;
            double *counted = &last->weight, repeated = MIN(*counted, flow->weight);
            *counted -= repeated;
            flow->weight -= repeated;
        }
    }
}

void graph_trace_flows(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    FlowArray *flows = array_new(FlowArray);
    g_autoptr(TallyArray) tallies = array_new(TallyArray);
    graph->context_flows = g_new0(struct span, profile->context_count);
    graph->hottest_below = g_new0(double, profile->context_count);
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint32_t first = flows->len;
        add_named_flows(flows, profile, c);
        if (graph->home[profile->contexts[c].name] != NONE && profile->contexts[c].records.count)
            add_block_counts(flows, first, graph, c, tallies);
        note_home_calls(graph, flows, first, graph->home[profile->contexts[c].name]);
        graph->context_flows[c] = (struct span){first, flows->len - first};
    }
    graph->flow_count = flows->len;
    graph->flows = array_steal(flows);
    trace_reentries(graph);
    if (profile->context_sensitive)
        discount_repeats(graph);

    for (uint32_t c = profile->context_count - 1; c > 0; c--) {
        double *hottest = &graph->hottest_below[c],
               *above = &graph->hottest_below[profile->contexts[c].parent];
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++)
            *hottest = MAX(*hottest, graph->flows[f].weight);
        *above = MAX(*above, *hottest);
    }
}
