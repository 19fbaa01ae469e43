/* Follows SampleProfileLoader::doInitialization and getInlineParams, LLVM 19 to 23. */
#include "inliner/rules.h"

#include <string.h>

static void decide(struct rules *rules, enum common_param param, double value)
{
    if (isnan(rules->values[param]))
        rules->values[param] = value;
}

static uint32_t cutoff_of(const struct rules *rules, enum common_param percentile)
{
    return (uint32_t)lround(rules->values[percentile] * (double)CUTOFF_SCALE / 100);
}

static uint64_t count_for(struct rules *rules, enum common_param count, enum common_param percentile)
{
    if (!isnan(rules->values[count]))
        return count_from_real(rules->values[count]);
    uint32_t cutoff = cutoff_of(rules, percentile);
    uint64_t found =
        !cutoff && rules->build.release >= 21 ? UINT64_MAX : summary_at(rules->summary, cutoff).min_count;
    rules->values[count] = (double)found;
    return found;
}

static void decide_counts(struct rules *rules)
{
    rules->hot_count = count_for(rules, P_HOT_COUNT, P_HOT_PERCENTILE);
    rules->cold_count = count_for(rules, P_COLD_COUNT, P_COLD_PERCENTILE);
    /* From LLVM 22 on, equal thresholds are moved apart. */
    if (rules->build.release < 22 || rules->hot_count != rules->cold_count)
        return;
    if (rules->cold_count)
        rules->cold_count--;
    else
        rules->hot_count++;
}

void rules_decide_thresholds(struct rules *rules, enum opt_level level)
{
    static const int thresholds[] = {[OPT_O2] = 225, [OPT_O3] = 250, [OPT_OS] = 50, [OPT_OZ] = 5};
    enum { LOCALLY_HOT_THRESHOLD = 525, COLD_CALLEE_THRESHOLD = 45 };
    /* An explicit -inline-threshold switches off LLVM's lower thresholds for size and for cold callees. */
    rules->size_threshold = isnan(rules->values[P_INLINE_THRESHOLD]);
    decide(rules, P_COLD_CALLEE_THRESHOLD, rules->size_threshold ? COLD_CALLEE_THRESHOLD : INT32_MAX);
    decide(rules, P_INLINE_THRESHOLD, thresholds[level]);
    decide(rules, P_LOCALLY_HOT_THRESHOLD, level == OPT_O3 ? (double)LOCALLY_HOT_THRESHOLD : INFINITY);
}

static void decide_build(struct rules *rules, const struct graph *graph)
{
    enum { LARGE_WORKING_SET = 12500, PGSO_CUTOFF = 990000 };
    struct build *build = &rules->build;
    /* The facts already hold the modules of the link, so no further LTO step follows. */
    if (graph->link_only)
        build->lto = build->facts_lto = LTO_NONE;
    decide(rules, P_OPT_LEVEL, build->level - OPT_O2);
    decide(rules, P_LLVM_VERSION, build->release);
    decide(rules, P_LTO, build->lto);
    decide(rules, P_PIE, build->pie);
    decide(rules, P_GC_SECTIONS, build->link.gc_sections);
    decide(rules, P_LINK_OPT_LEVEL, build->link_level - OPT_O2);
    rules_decide_thresholds(rules, build->level);
    rules->large_working_set =
        summary_at(rules->summary, cutoff_of(rules, P_HOT_PERCENTILE)).counts > LARGE_WORKING_SET;
    rules->size_count =
        rules->large_working_set ? summary_at(rules->summary, PGSO_CUTOFF).min_count : rules->cold_count;
}

struct rules rules_resolve(const struct graph *graph, const double *values)
{
    const struct profile *profile = graph->profile;
    struct rules rules = {.given = params_changed(values)};
    memcpy(rules.values, values, sizeof rules.values);

    decide(&rules, P_CONTEXTLESS, profile->context_sensitive);
    bool stored = profile->has_stored_summary && (int)values[P_SUMMARY] == SUMMARY_STORED;
    rules.summary = stored ? &profile->stored_summary : &graph->summaries[rules_flag(&rules, P_CONTEXTLESS)];
    rules.build = build_resolve(graph->program, values);
    decide_counts(&rules);

    bool csspgo = profile->context_sensitive || profile->preinlined || profile->probe_based;
    bool unlimited = csspgo && !profile->context_sensitive;
    decide(&rules, P_PRIORITIZED, csspgo);
    decide(&rules, P_INLINE_SIZE, csspgo);
    decide(&rules, P_RECURSIVE_INLINE, csspgo);
    decide(&rules, P_USE_PREINLINER, profile->preinlined);
    const struct salvage_options salvage = build_salvage(&rules.build, profile, values);
    decide(&rules, P_SALVAGE_STALE, salvage.moved);
    decide(&rules, P_SALVAGE_UNUSED, salvage.renamed);
    /* From LLVM 21 on, clang's driver turns on profi for every sample profile. */
    rules.infers_flow = csspgo || (rules.build.release >= 21 && !rules.build.rust);
    decide(&rules, P_LIMIT_MIN, unlimited ? UINT32_MAX : 100);
    decide(&rules, P_LIMIT_MAX, unlimited ? UINT32_MAX : 10000);
    decide(&rules, P_MAX_BLOAT, INFINITY);
    decide(&rules, P_MAX_FRAME, INFINITY);
    decide(&rules, P_OPTIMIZE_FOR, INFINITY);
    if (!rules_flag(&rules, P_TOP_DOWN))
        rules.values[P_MERGE_INLINEE] = 0;
    rules.symbol_list = profile->symbols && rules_flag(&rules, P_ACCURATE_FOR_SYMBOLS) &&
                        !rules_flag(&rules, P_SAMPLE_ACCURATE);
    decide_build(&rules, graph);
    return rules;
}

uint32_t rules_size_limit(const struct rules *rules, uint32_t size)
{
    /* The product wraps, as it does in LLVM. */
    uint32_t limit = size * (uint32_t)rules->values[P_GROWTH_LIMIT];
    return MAX(MIN(limit, (uint32_t)rules->values[P_LIMIT_MAX]), (uint32_t)rules->values[P_LIMIT_MIN]);
}
