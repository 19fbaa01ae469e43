/*
 * The sample loader gives a call the weight of its basic block, which is the greatest count among the block's
 * probes or lines. If the block has no count, LLVM infers one from the control flow: see inference.h. If the
 * facts lack the jumps for that, the callee's entry count is used.
 *
 * The loader takes that maximum after it has merged contexts, and a sum of maxima would be too high. So each
 * context keeps its counts unreduced, in an array of slots that can be added up across contexts. There is a
 * slot for each of the function's locations, then one for each call's own record, then one for each call's
 * fallback count.
 */
#include "callgraph/graph/inference.h"

#include <string.h>

static uint32_t record_slot(const struct function *function, uint32_t call)
{
    return function->location_count + call;
}

static uint32_t entries_slot(const struct function *function, uint32_t call)
{
    return function->location_count + function->call_count + call;
}

uint32_t graph_slot_count(const struct function *function)
{
    return entries_slot(function, function->call_count);
}

/* The calls from `first` on that share its basic block. In facts without blocks, each call is by itself. */
static struct span calls_of_block(const struct function *function, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < function->call_count && function->block_count &&
           function->body[end].block == function->body[first].block)
        end++;
    return (struct span){first, end - first};
}

static struct span locations_of(const struct function *function, uint32_t block)
{
    return block < function->block_count ? function->blocks[block].locations : (struct span){0, 0};
}

static uint64_t greatest(const uint64_t *slots, uint32_t first, uint32_t count)
{
    uint64_t most = 0;
    for (uint32_t i = first; i < first + count; i++)
        most = MAX(most, slots[i]);
    return most;
}

static uint64_t sampled_count(const struct function *function, const uint64_t *slots, struct span calls)
{
    struct span locations = locations_of(function, function->body[calls.first].block);
    uint64_t of_block = greatest(slots, locations.first, locations.count),
             of_calls = greatest(slots, record_slot(function, calls.first), calls.count);
    return MAX(of_block, of_calls);
}

const uint64_t *graph_counts_from_slots(const struct function *function, uint64_t *slots)
{
    for (struct span calls = {0, 0}; span_end(calls) < function->call_count;) {
        calls = calls_of_block(function, span_end(calls));
        uint64_t count = sampled_count(function, slots, calls);
        count = count ? count : greatest(slots, entries_slot(function, calls.first), calls.count);
        for (uint32_t call = calls.first; call < span_end(calls); call++)
            slots[record_slot(function, call)] = count;
    }
    return slots + record_slot(function, 0);
}

/* `index` is in the function's locations. */
static uint64_t count_at(const struct graph *graph, uint32_t context, const struct function *function,
                         uint32_t index)
{
    const uint64_t *location = &function->locations[index];
    return profile_count_at(graph->profile, context, graph_follow_move(graph, location, *location));
}

uint64_t graph_block_count(const struct graph *graph, uint32_t context, const struct function *function,
                           uint32_t block)
{
    struct span locations = locations_of(function, block);
    uint64_t count = 0;
    for (uint32_t i = locations.first; i < span_end(locations); i++) {
        uint64_t here = count_at(graph, context, function, i);
        count = MAX(count, here);
    }
    return count;
}

static void fill_block(const struct graph *graph, uint32_t context, const struct function *function,
                       struct span calls, uint64_t *slots)
{
    struct span locations = locations_of(function, function->body[calls.first].block);
    for (uint32_t i = locations.first; i < span_end(locations); i++)
        slots[i] = count_at(graph, context, function, i);
    for (uint32_t i = calls.first; i < span_end(calls); i++)
        if (graph_counts_call(graph, &function->calls[i]) && function->calls[i].scope == NONE)
            slots[record_slot(function, i)] =
                profile_count_at(graph->profile, context, graph_location(graph, &function->calls[i].place));
    /* The block has a count, which any merge with this context keeps, so the fallback is never needed. */
    if (sampled_count(function, slots, calls))
        memset(slots + entries_slot(function, calls.first), 0, calls.count * sizeof *slots);
}

static void fill_inferred(const struct graph *graph, uint32_t context, const struct function *function,
                          uint64_t *slots)
{
    const struct inferred_block *inferred = graph->inferred->pdata[graph->profile->contexts[context].name];
    for (uint32_t i = 0; inferred && i < function->call_count; i++) {
        uint32_t block = function->body[i].block;
        if (block >= function->block_count || inferred[block].source == NONE)
            continue;
        double source = (double)graph_block_count(graph, context, function, inferred[block].source);
        slots[entries_slot(function, i)] =
            MAX(slots[entries_slot(function, i)], count_from_real(inferred[block].share * source));
    }
}

static void count_context(struct graph *graph, uint32_t context, uint32_t home, CallCountArray *out,
                          Uint64Array *scratch)
{
    const struct function *function = &graph->program->functions[home];
    uint64_t *slots = array_resize_zeroed(array_resize(scratch, 0), graph_slot_count(function))->at;
    for (uint32_t f = graph->context_flows[context].first; f < span_end(graph->context_flows[context]); f++) {
        const struct flow *flow = &graph->flows[f];
        if (flow->home == home && flow->name != NONE)
            slots[entries_slot(function, flow->home_call)] =
                count_add(slots[entries_slot(function, flow->home_call)], count_from_real(flow->weight));
    }
    for (struct span calls = {0, 0}; span_end(calls) < function->call_count;) {
        calls = calls_of_block(function, span_end(calls));
        fill_block(graph, context, function, calls, slots);
    }
    fill_inferred(graph, context, function, slots);
    for (uint32_t slot = 0; slot < scratch->len; slot++)
        if (slots[slot])
            array_push(out, (struct call_count){slot, (uint32_t)MIN(slots[slot], UINT32_MAX)});
    graph->context_counts[context].entry_block = graph_block_count(graph, context, function, 0);
}

void graph_count_calls(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    CallCountArray *counts = array_new(CallCountArray);
    g_autoptr(Uint64Array) scratch = array_new(Uint64Array);
    graph->context_counts = g_new0(struct context_counts, profile->context_count);
    graph->inferred = g_ptr_array_new_full(profile->name_count, g_free);
    for (uint32_t name = 0; name < profile->name_count; name++)
        g_ptr_array_add(graph->inferred, graph_infer_blocks(graph, name));
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint32_t first = counts->len, name = profile->contexts[c].name, home = graph->home[name];
        if (home != NONE && profile->contexts[c].has_samples)
            count_context(graph, c, home, counts, scratch);
        graph->context_counts[c].samples = profile_own_samples(profile, c);
        graph->context_counts[c].calls = (struct span){first, counts->len - first};
    }
    graph->call_counts = array_steal(counts);
}
