/* Makes a profile smaller. Follows SampleContextTrimmer and llvm-profgen, LLVM 19. */
#include "callgraph/profile/copier.h"
#include "callgraph/profile/rewrite.h"
#include "callgraph/profile/summary_builder.h"

/* Adds a context's samples to the context that has only its last `depth` frames. */
static void copy_to_suffix(struct copier *copier, uint32_t id, uint32_t depth)
{
    const struct context *contexts = copier->from->contexts;
    uint32_t frames[TRIM_DEPTH_LIMIT + 1], count = 0, to = ROOT_CONTEXT;
    for (uint32_t at = id; at != ROOT_CONTEXT && count < CLAMP(depth, 1, G_N_ELEMENTS(frames));
         at = contexts[at].parent)
        frames[count++] = at;
    while (count)
        to = copier_child(copier, to, &contexts[frames[--count]]);
    struct context source = contexts[id];
    source.attributes = 0; /* The attributes held only under its old callers. */
    if (copier_add_header(copier, to, &source))
        copier_add_records(copier, to, &source);
}

/* Those that are not `kept` are cut to `depth` frames or, with depth 0, dropped. */
static struct profile *cut_contexts(const struct profile *profile, const bool *kept, uint32_t depth)
{
    struct copier copier = copier_start(profile);
    copier_add_in_place(&copier, kept);
    for (uint32_t i = 1; depth && i < profile->context_count; i++)
        if (!kept[i] && profile->contexts[i].has_samples)
            copy_to_suffix(&copier, i, depth);
    return copier_finish(&copier);
}

/* NULL if no context is deeper. */
static struct profile *cap_depth(const struct profile *profile, uint32_t frames)
{
    bool cuts = false;
    g_autofree uint32_t *depths = g_new0(uint32_t, profile->context_count);
    g_autofree bool *kept = g_new0(bool, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        depths[i] = depths[profile->contexts[i].parent] + 1;
        kept[i] = depths[i] <= frames;
        cuts |= !kept[i];
    }
    return cuts ? cut_contexts(profile, kept, frames) : NULL;
}

/*
 * An inlinee is kept only if its top-level function is. With `bases_only`, every context that has a caller is
 * kept.
 */
static struct profile *cut_cold(const struct profile *profile, uint64_t cold_count, uint32_t depth,
                                bool bases_only)
{
    g_autofree bool *kept = g_new0(bool, profile->context_count);
    for (uint32_t i = 1; i < profile->context_count; i++) {
        const struct context *context = &profile->contexts[i];
        bool outermost = context->parent == ROOT_CONTEXT;
        if (!outermost && !profile->context_sensitive)
            kept[i] = kept[context->parent];
        else
            kept[i] = context->total >= cold_count || (bases_only && !outermost);
    }
    return cut_contexts(profile, kept, depth);
}

static uint64_t cold_count_for(const struct profile *profile, const struct trimming *trimming)
{
    if (trimming->has_cold_count)
        return trimming->cold_count;
    uint32_t usual = profile->context_sensitive ? CUTOFF_HOT : CUTOFF_COLD;
    struct summary summary = summary_compute(profile, true);
    return summary_at(&summary, trimming->cold_cutoff == NONE ? usual : trimming->cold_cutoff).min_count;
}

struct profile *profile_trim(const struct profile *profile, const struct trimming *trimming)
{
    bool cap = profile->context_sensitive && trimming->max_depth != NONE;
    bool merge = profile->context_sensitive && trimming->merge_cold;
    g_autoptr(Profile) capped = cap ? cap_depth(profile, trimming->max_depth + 1) : NULL;
    if (!merge && !trimming->drop_cold)
        return g_steal_pointer(&capped);

    profile = capped ? capped : profile;
    uint64_t cold_count = cold_count_for(profile, trimming);
    if (!merge) /* The pre-inliner's contexts are its decisions, however cold. */
        return cut_cold(profile, cold_count, 0, profile->preinlined);
    g_autoptr(Profile) merged = cut_cold(profile, cold_count, MAX(trimming->cold_depth, 1), false);
    return trimming->drop_cold ? cut_cold(merged, cold_count, 0, false) : g_steal_pointer(&merged);
}
