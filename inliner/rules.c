/* Follows SampleProfileLoader::doInitialization and getInlineParams, LLVM 19. */
#include "inliner/rules.h"

#include <string.h>

static void decide(struct rules *rules, enum common_param param, double value)
{
    if (isnan(rules->values[param]))
        rules->values[param] = value;
}

static uint64_t count_for(struct rules *rules, enum common_param count, enum common_param percentile)
{
    if (!isnan(rules->values[count]))
        return count_from_real(rules->values[count]);
    uint32_t cutoff = (uint32_t)lround(rules->values[percentile] * (double)CUTOFF_SCALE / 100);
    uint64_t found = summary_at(rules->summary, cutoff).min_count;
    rules->values[count] = (double)found;
    return found;
}

struct rules rules_resolve(const struct graph *graph, const double *values)
{
    const struct profile *profile = graph->profile;
    struct rules rules = {.size_threshold = isnan(values[P_INLINE_THRESHOLD])};
    memcpy(rules.values, values, sizeof rules.values);

    decide(&rules, P_CONTEXTLESS, profile->context_sensitive);
    bool stored = profile->has_stored_summary && (int)values[P_SUMMARY] == SUMMARY_STORED;
    rules.summary = stored ? &profile->stored_summary : &graph->summaries[rules_flag(&rules, P_CONTEXTLESS)];
    rules.hot_count = count_for(&rules, P_HOT_COUNT, P_HOT_PERCENTILE);
    rules.cold_count = count_for(&rules, P_COLD_COUNT, P_COLD_PERCENTILE);

    bool csspgo = profile->context_sensitive || profile->preinlined || profile->probe_based;
    bool unlimited = csspgo && !profile->context_sensitive;
    decide(&rules, P_PRIORITIZED, csspgo);
    decide(&rules, P_INLINE_SIZE, csspgo);
    decide(&rules, P_RECURSIVE_INLINE, csspgo);
    decide(&rules, P_USE_PREINLINER, profile->preinlined);
    decide(&rules, P_SALVAGE_STALE, profile->probe_based);
    decide(&rules, P_LIMIT_MIN, unlimited ? UINT32_MAX : 100);
    decide(&rules, P_LIMIT_MAX, unlimited ? UINT32_MAX : 10000);
    decide(&rules, P_MAX_BLOAT, INFINITY);
    if (!rules_flag(&rules, P_TOP_DOWN))
        rules.values[P_MERGE_INLINEE] = 0;
    rules.symbol_list = profile->symbols && rules_flag(&rules, P_ACCURATE_FOR_SYMBOLS) &&
                        !rules_flag(&rules, P_SAMPLE_ACCURATE);

    /* Giving LLVM a threshold switches its lower ones off. */
    decide(&rules, P_COLD_CALLEE_THRESHOLD, rules.size_threshold ? 45 : INT32_MAX);
    decide(&rules, P_INLINE_THRESHOLD, 225);
    return rules;
}

uint32_t rules_size_limit(const struct rules *rules, uint32_t size)
{
    /* The product wraps, as it does in LLVM. */
    uint32_t limit = size * (uint32_t)rules->values[P_GROWTH_LIMIT];
    return MAX(MIN(limit, (uint32_t)rules->values[P_LIMIT_MAX]), (uint32_t)rules->values[P_LIMIT_MIN]);
}
