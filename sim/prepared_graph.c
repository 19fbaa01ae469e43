#include "sim/stage.h"

#include "callgraph/profile/rewrite.h"
#include "inliner/setting.h"

#include <string.h>

static struct trimming trimming_of(const double *values)
{
    double depth = values[P_MAX_CONTEXT_DEPTH], percentile = values[P_COLD_CONTEXT_PERCENTILE];
    return (struct trimming){
        .max_depth = isnan(depth) ? NONE : (uint32_t)depth,
        .merge_cold = values[P_MERGE_COLD_CONTEXTS] != 0,
        .drop_cold = values[P_TRIM_COLD] != 0,
        .cold_depth = (uint32_t)values[P_COLD_CONTEXT_DEPTH],
        .has_cold_count = !isnan(values[P_COLD_CONTEXT_COUNT]),
        .cold_count = count_from_real(values[P_COLD_CONTEXT_COUNT]),
        .cold_cutoff = isnan(percentile) ? NONE : (uint32_t)lround(percentile * (double)CUTOFF_SCALE / 100),
    };
}

struct profile *stage_prune(const struct profile *profile, const double *values)
{
    g_autoptr(Profile) based = values[P_FS_PROFILE] != 0 && profile->format == PROFILE_TEXT
                                   ? profile_base_discriminators(profile)
                                   : NULL;
    const struct trimming trimming = trimming_of(values);
    struct profile *trimmed = profile_trim(based ? based : profile, &trimming);
    return trimmed ? trimmed : g_steal_pointer(&based);
}

/* The program does the same work whatever is left out of its profile. */
static void restore_work(struct graph *graph, const struct profile *whole, bool gc_sections)
{
    struct graph *full = graph_build(whole, graph->program, gc_sections);
    graph->work = full->work > 0 ? full->work : (double)full->samples;
    graph_free(full);
}

struct stage *stage_new(const struct profile *profile, const struct program *program, const double *values)
{
    struct stage *stage = g_new0(struct stage, 1);
    memcpy(stage->values, values, sizeof stage->values);
    bool gc_sections = values[P_GC_SECTIONS] != 0;
    stage->pruned = stage_prune(profile, values);
    stage->graph = graph_build(stage->pruned ? stage->pruned : profile, program, gc_sections);
    if (stage->pruned)
        restore_work(stage->graph, profile, gc_sections);
    stage->blank = plan_new(stage->graph);
    return stage;
}

void stage_free(struct stage *stage)
{
    plan_free(stage->blank);
    graph_free(stage->graph);
    profile_free(stage->pruned);
    g_free(stage);
}

bool stage_suits(const struct stage *stage, const double *values)
{
    for (int i = 0; i < COMMON_PARAM_COUNT; i++)
        if (common_params[i].rebuilds_graph && !param_values_equal(stage->values[i], values[i]))
            return false;
    return true;
}
