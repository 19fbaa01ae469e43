/* Finds runs of places in the pools, and their pieces. */
#include "callgraph/graph/pools.h"

uint32_t pools_seek_call(const struct pools *pools, uint32_t name, uint64_t location, uint32_t callee)
{
    uint32_t low = pools->of_name[name].calls.first;
    for (uint32_t high = span_end(pools->of_name[name].calls); low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        const struct pool_call *call = &pools->calls[middle];
        if (call->location < location || (call->location == location && call->name < callee))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first place from `low` up to `high` whose parent's place is at least `parent`. */
static uint32_t seek_child(const struct pools *pools, uint32_t low, uint32_t high, uint32_t parent)
{
    while (low < high) {
        uint32_t middle = low + ((high - low) / 2);
        if (pools->parents[middle] < parent)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pools_follow(const struct pools *pools, const struct pool_call *call, SpanArray *runs,
                  struct span parents)
{
    guint start = runs->len;
    uint32_t place = call->places.first, end = span_end(call->places);
    for (uint32_t i = parents.first; i < span_end(parents) && place < end; i++) {
        struct span above = runs->at[i];
        if (pools->parents[place] >= span_end(above))
            continue;
        uint32_t first = seek_child(pools, place, end, above.first);
        place = seek_child(pools, first, MIN(end, first + above.count), span_end(above));
        struct span *last = runs->len > start ? &runs->at[runs->len - 1] : NULL;
        if (last && span_end(*last) == first)
            last->count += place - first;
        else if (place > first)
            array_push(runs, (struct span){first, place - first});
    }
}

void pools_list_pieces(const struct pools *pools, uint32_t name, struct span run, Uint32Array *out)
{
    struct span places = pools->profile->names[name].contexts;
    for (uint32_t at = run.first - places.first, end = at + run.count; at < end;) {
        uint32_t piece = pools->contexts[places.first + at], size = 1;
        uint32_t level = pools->profile->context_count + pools->of_name[name].first_block;
        while (at / size % BLOCK_PIECES == 0 && (end - at) / size >= BLOCK_PIECES) {
            size *= BLOCK_PIECES;
            piece = level + (at / size);
            level += places.count / size;
        }
        array_push(out, piece);
        at += size;
    }
}
