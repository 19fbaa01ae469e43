/*
 * New profiles from old: merged, reshaped or trimmed, as llvm-profdata and llvm-profgen make them.
 * Counts saturate. No result has a stored summary, unless it is said to.
 */
#ifndef CALLGRAPH_PROFILE_REWRITE_H
#define CALLGRAPH_PROFILE_REWRITE_H

#include "callgraph/profile/profile.h"

struct weighted_profile {
    const struct profile *profile;
    uint64_t weight;
};
DEFINE_ARRAY(WeightedProfileArray, struct weighted_profile);

/*
 * Adds profiles of one kind up; NULL if they are of several. Where checksums differ the first is kept,
 * and the result's warnings say so.
 */
struct profile *profile_merge(const struct weighted_profile *inputs, size_t count, struct error *err);

/* Multiplies each count, and rounds it up, so that what ran keeps a count. */
struct profile *profile_scale(const struct profile *profile, double factor);

/* Turns the contexts of a context-sensitive profile into inlinees. */
struct profile *profile_nest(const struct profile *profile);

/* Turns the inlinees of a nested profile into contexts. */
struct profile *profile_unnest(const struct profile *profile);

/* Leaves one profile for each function, with no contexts and no inlinees. */
struct profile *profile_flatten(const struct profile *profile);

/*
 * Drops the flow-sensitive bits of discriminators, which only passes after the inliner read. It keeps the
 * stored summary.
 */
struct profile *profile_base_discriminators(const struct profile *profile);

/* Cutting a context copies the frames that are left, so this bounds the work. */
enum { TRIM_DEPTH_LIMIT = 256 };

struct trimming {
    uint32_t max_depth; /* the callers that any context keeps; NONE for all */
    bool merge_cold, drop_cold;
    uint32_t cold_depth; /* the frames that a merged context keeps, its own included */
    bool has_cold_count;
    uint64_t cold_count;  /* A context with a smaller total is cold. */
    uint32_t cold_cutoff; /* gives that count if there is none; NONE for llvm-profgen's choice */
};

/* NULL if this trimming has nothing to do on such a profile. */
struct profile *profile_trim(const struct profile *profile, const struct trimming *trimming);

#endif
