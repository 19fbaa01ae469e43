#include "sim/stage.h"

#include <string.h>

struct stage *stage_new(const struct profile *profile, const struct program *program, const double *values)
{
    struct stage *stage = g_new0(struct stage, 1);
    memcpy(stage->values, values, sizeof stage->values);
    stage->graph = graph_build(profile, program, values[P_GC_SECTIONS] != 0);
    stage->blank = plan_new(stage->graph);
    return stage;
}

void stage_free(struct stage *stage)
{
    plan_free(stage->blank);
    graph_free(stage->graph);
    g_free(stage);
}

bool stage_suits(const struct stage *stage, const double *values)
{
    for (int i = 0; i < COMMON_PARAM_COUNT; i++) {
        bool same = stage->values[i] == values[i] || (isnan(stage->values[i]) && isnan(values[i]));
        if (common_params[i].rebuilds_graph && !same)
            return false;
    }
    return true;
}
