/*
 * An edit skips one element, on the left or on the right. The search fills a triangular table, in which row E
 * is for the paths with E edits, and its cell S for those on which S of the edits are on the left. The cell
 * holds how many elements on the left the furthest such path has passed.
 */
#include "callgraph/graph/sequence.h"

#include <string.h>

static uint32_t cell(const Uint32Array *triangle, uint32_t edits, uint32_t skips)
{
    return triangle->at[((size_t)edits * (edits + 1) / 2) + skips];
}

static bool skips_left_last(const Uint32Array *triangle, uint32_t edits, uint32_t skips)
{
    return skips &&
           (skips == edits || cell(triangle, edits - 1, skips - 1) >= cell(triangle, edits - 1, skips));
}

/* Where on the left a path stands just after its last edit. */
static uint32_t start_of_run(const Uint32Array *triangle, uint32_t edits, uint32_t skips)
{
    if (!edits)
        return 0;
    return skips_left_last(triangle, edits, skips) ? cell(triangle, edits - 1, skips - 1) + 1
                                                   : cell(triangle, edits - 1, skips);
}

static uint32_t on_the_right(uint32_t left, uint32_t edits, uint32_t skips)
{
    return left - skips + (edits - skips);
}

static uint32_t *trace_back(const Uint32Array *triangle, uint32_t edits, uint32_t skips, uint32_t left_count)
{
    uint32_t *partners = memset(g_new(uint32_t, left_count + 1), 0xff, left_count * sizeof *partners);
    for (;; edits--) {
        for (uint32_t left = start_of_run(triangle, edits, skips); left < cell(triangle, edits, skips);
             left++)
            partners[left] = on_the_right(left, edits, skips);
        if (!edits)
            return partners;
        skips -= skips_left_last(triangle, edits, skips);
    }
}

uint32_t *sequence_match(uint32_t left_count, uint32_t right_count, sequence_equal *equal, void *data)
{
    g_autoptr(Uint32Array) triangle = array_new(Uint32Array);
    for (uint32_t edits = 0; edits <= SEQUENCE_MOST_EDITS; edits++) {
        for (uint32_t skips = 0; skips <= edits; skips++) {
            uint32_t left = start_of_run(triangle, edits, skips), right = on_the_right(left, edits, skips);
            for (; left < left_count && right < right_count && equal(left, right, data); right++)
                left++;
            array_push(triangle, left);
            if (left >= left_count && right >= right_count)
                return trace_back(triangle, edits, skips, left_count);
        }
    }
    return NULL;
}
