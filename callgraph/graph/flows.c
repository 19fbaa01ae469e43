/*
 * Works out how many calls each context makes. A profile counts a call in up to three ways: as a call
 * target, as the entries of the callee's context, and as the count of the call's block. A call that
 * the profiled binary had optimised away shows only in the last.
 */
#include "callgraph/graph/graph.h"

/* The longest cycle of frames that is looked for. */
enum { CYCLE_LENGTH = 64 };

uint64_t graph_block_count(const struct graph *graph, uint32_t context, const struct function *function,
                           uint32_t block)
{
    struct span locations =
        block < function->block_count ? function->blocks[block].locations : (struct span){0, 0};
    uint64_t count = 0;
    for (uint32_t i = locations.first; i < span_end(locations); i++) {
        const struct record *record = profile_find_record(graph->profile, context, function->locations[i]);
        count = MAX(count, record ? record->count : 0);
    }
    return count;
}

static void add_flow(GArray *flows, uint64_t location, uint32_t name, uint32_t child, uint64_t weight)
{
    struct flow flow = {location, name, child, NONE, NONE, (double)weight};
    g_array_append_val(flows, flow);
}

static void add_named_flows(GArray *flows, const struct profile *profile, uint32_t index)
{
    const struct context *context = &profile->contexts[index];
    for (uint32_t c = context->children.first; c < span_end(context->children); c++) {
        const struct context *child = &profile->contexts[c];
        const struct record *record = profile_find_record(profile, index, child->location);
        /* In a nested profile, a target beside an inlinee counts the calls that were not inlined. */
        uint64_t target = profile->context_sensitive ? profile_target_count(profile, record, child->name) : 0;
        add_flow(flows, child->location, child->name, c, MAX(child->entry, target));
    }
    for (uint32_t r = context->records.first; r < span_end(context->records); r++) {
        const struct record *record = &profile->records[r];
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++) {
            const struct target *target = &profile->targets[t];
            if (!profile->context_sensitive ||
                profile_find_child(profile, index, record->location, target->name) == NONE)
                add_flow(flows, record->location, target->name, NONE, target->count);
        }
    }
}

/* What each call of the function being traced has so far. */
struct tally {
    double weight;
    uint32_t flow;
};

/* Raises each call to the count of its block. */
static void add_block_counts(GArray *flows, uint32_t first, const struct graph *graph, uint32_t context,
                             GArray *tallies)
{
    uint32_t home = graph->home[graph->profile->contexts[context].name];
    const struct function *function = &graph->program->functions[home];
    g_array_set_size(tallies, 0);
    struct tally *tally = ELEMENTS(g_array_set_size(tallies, function->call_count), struct tally);
    for (uint32_t f = first; f < flows->len; f++) {
        const struct flow *flow = &ELEMENTS(flows, struct flow)[f];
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
            add_flow(flows, graph_location(graph, &call->place), NONE, NONE, count);
        else if (call->kind == CALL_DIRECT)
            ELEMENTS(flows, struct flow)[tally[i].flow - 1].weight += missing;
    }
}

static void note_home_calls(const struct graph *graph, GArray *flows, uint32_t first, uint32_t home)
{
    for (uint32_t f = first; f < flows->len && home != NONE; f++) {
        struct flow *flow = &ELEMENTS(flows, struct flow)[f];
        const struct anchor *anchor = graph_anchor(graph, home, NONE, flow);
        if (anchor && anchor->kind != ANCHOR_SCOPE) {
            flow->home = home;
            flow->home_call = anchor->index;
        }
    }
}

/*
 * llvm-profgen writes a repeated run of frames once. So a call that has no context, and that also made one of
 * the frames above it, goes back into that frame's.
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

void graph_trace_flows(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    GArray *flows = ARRAY_OF(struct flow);
    g_autoptr(GArray) tallies = g_array_new(FALSE, TRUE, sizeof(struct tally));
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
    graph->flows = (struct flow *)(void *)g_array_free(flows, FALSE);
    trace_reentries(graph);

    for (uint32_t c = profile->context_count - 1; c > 0; c--) {
        double *hottest = &graph->hottest_below[c],
               *above = &graph->hottest_below[profile->contexts[c].parent];
        for (uint32_t f = graph->context_flows[c].first; f < span_end(graph->context_flows[c]); f++)
            *hottest = MAX(*hottest, graph->flows[f].weight);
        *above = MAX(*above, *hottest);
    }
}

static void weigh_function(struct graph *graph, uint32_t id)
{
    const struct function *function = &graph->program->functions[id];
    struct span list = graph->profile->names[graph->functions[id].own_name].contexts;
    uint64_t ran = 0;
    for (uint32_t block = 0, call = 0; block < function->block_count; block++) {
        double count = 0, others = (double)function->blocks[block].size - 1;
        for (uint32_t i = list.first; i < span_end(list); i++)
            count += (double)graph_block_count(graph, graph->profile->contexts_by_name[i], function, block);
        for (; call < function->call_count && function->body[call].block <= block; call++)
            others--;
        ran += count > 0 ? function->blocks[block].size : 0;
        graph->work += graph->home[graph->functions[id].own_name] == id ? count * MAX(others, 0) : 0;
    }
    graph->functions[id].ran =
        function->block_count ? (float)MIN(ran, function->size) / (float)function->size : 1;
}

void graph_weigh_blocks(struct graph *graph)
{
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name != NONE && graph->home[name] == f)
            weigh_function(graph, f);
    }
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name != NONE && graph->home[name] != NONE)
            graph->functions[f].ran = graph->functions[graph->home[name]].ran;
    }
}
