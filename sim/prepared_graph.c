#include "sim/prepared_graph.h"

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

struct profile *prepared_graph_prune(const struct profile *profile, const double *values)
{
    g_autoptr(Profile) based = values[P_FS_PROFILE] != 0 && profile->format == PROFILE_TEXT
                                   ? profile_base_discriminators(profile)
                                   : NULL;
    const struct trimming trimming = trimming_of(values);
    struct profile *trimmed = profile_trim(based ? based : profile, &trimming);
    return trimmed ? trimmed : g_steal_pointer(&based);
}

/*
 * Takes the work from the whole profile, because trimming a profile does not change what the program
 * executes.
 */
static void restore_work(struct graph *graph, const struct profile *whole, struct link_options link)
{
    struct graph *full = graph_build(whole, graph->program, link, graph->salvage.options);
    graph->work = full->work;
    graph_free(full);
}

void prepared_graph_init(struct prepared_graph *prepared, const struct profile *profile,
                         const struct program *program, const double *values)
{
    memcpy(prepared->values, values, sizeof prepared->values);
    const struct build build = build_resolve(program, values);
    const struct link_options link = build.link;
    prepared->pruned = prepared_graph_prune(profile, values);
    prepared->graph = graph_build(prepared->pruned ? prepared->pruned : profile, program, link,
                                  build_salvage(&build, profile, values));
    if (prepared->pruned)
        restore_work(prepared->graph, profile, link);
    prepared->scope = build.lto != LTO_NONE && !prepared->graph->link_only ? PLAN_PROGRAM : PLAN_MODULES;
}

const struct plan *prepared_graph_blank(const struct prepared_graph *prepared, enum plan_scope scope)
{
    struct plan **blank = (struct plan **)&prepared->blanks[scope];
    if (g_once_init_enter(blank))
        g_once_init_leave(blank, plan_new(prepared->graph, scope));
    return *blank;
}

void prepared_graph_clear(struct prepared_graph *prepared)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prepared->blanks); i++)
        plan_free(prepared->blanks[i]);
    graph_free(prepared->graph);
    profile_free(prepared->pruned);
}

struct prepared_graph *prepared_graph_new(const struct profile *profile, const struct program *program,
                                          const double *values)
{
    struct prepared_graph *prepared = g_new0(struct prepared_graph, 1);
    prepared_graph_init(prepared, profile, program, values);
    return prepared;
}

void prepared_graph_free(struct prepared_graph *prepared)
{
    prepared_graph_clear(prepared);
    g_free(prepared);
}

bool prepared_values_agree(const double *a, const double *b)
{
    for (int i = 0; i < COMMON_PARAM_COUNT; i++)
        if (param_rebuilds_graph(&common_params[i]) && !param_values_equal(a[i], b[i]))
            return false;
    return true;
}
