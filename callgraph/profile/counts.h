/*
 * The builder's records and targets. LLVM's tools list each context once with its locations in order,
 * and such counts go straight to their final place. Any other is kept loose and sorted in at the end.
 */
#ifndef CALLGRAPH_PROFILE_COUNTS_H
#define CALLGRAPH_PROFILE_COUNTS_H

#include "callgraph/profile/profile.h"

struct loose_count {
    uint64_t location, count;
    uint32_t context;
    uint32_t target; /* a callee's name; NONE for the location's own count */
    uint32_t line;   /* in a text profile, for messages; otherwise 0 */
};
DEFINE_ARRAY(LooseCountArray, struct loose_count);

struct count_store {
    RecordArray *records;
    TargetArray *targets;
    LooseCountArray *loose;
    uint64_t added; /* how many counts */
    uint64_t sum;   /* The sum of all counts. Until it saturates, no smaller sum can overflow. */
};

struct count_store counts_new(void);
void counts_clear(struct count_store *store);

/* `records` is the span of the count's context. */
void counts_add(struct count_store *store, struct span *records, const struct loose_count *count);

/*
 * Moves the counts into a profile whose contexts are laid out. The arrays map the builder's indexes to the
 * profile's.
 */
bool counts_finish(struct count_store *store, struct profile *profile, const uint32_t *final_name,
                   const uint32_t *final_context, struct error *err);

#endif
