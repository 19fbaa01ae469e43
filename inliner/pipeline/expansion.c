#include "inliner/pipeline/expansion.h"

#include "inliner/pipeline/parts.h"
#include "inliner/plan/freeze.h"

struct expander {
    struct pipeline_work *work;
    uint32_t *roots;     /* for each function: its instance in the object that is being expanded, or NONE */
    uint32_t first_body; /* that object's, in the pipeline */
};

static void expand_decisions(const struct expander *expander, const struct object *object)
{
    struct expansion *expansion = &expander->work->expansion;
    for (uint32_t i = 0; i < object->members.len; i++) {
        const struct object_member *member = &object->members.at[i];
        uint32_t root = expander->roots[member->function] = plan_thaw(expansion->plan, member->ir, NONE);
        if (object->detail == DETAIL_ALL)
            array_push(expansion->trees, (struct started_tree){member->function, object->module, root,
                                                               member->known_as, object->step});
    }
    decision_log_replay(&object->log, expansion->plan, expander->roots);
}

static void expand_object(struct expander *expander, const struct object *object)
{
    const struct pipeline *pipeline = expander->work->pipeline;
    struct expansion *expansion = &expander->work->expansion;
    if (expander->work->request.detail != DETAIL_TOTALS)
        expand_decisions(expander, object);
    for (uint32_t i = 0; i < object->bodies.len; i++) {
        const struct object_body *body = &object->bodies.at[i];
        uint32_t symbol = pipeline_symbol(pipeline, body->function), root = expander->roots[body->function];
        if (body->ir.tree && symbol != NONE && pipeline->functions[symbol].body == expander->first_body + i)
            expansion->roots[symbol] = root == NONE ? plan_thaw(expansion->plan, body->ir, NONE) : root;
    }
    for (uint32_t i = 0; i < object->members.len; i++)
        expander->roots[object->members.at[i].function] = NONE;
    expander->first_body += object->bodies.len;
}

static void expand(struct pipeline_work *work)
{
    struct expansion *expansion = &work->expansion;
    uint32_t count = work->graph->program->function_count;
    if (!expansion->roots) {
        expansion->roots = g_new(uint32_t, count + 1);
        expansion->flow_sites = g_new(uint32_t, work->graph->flow_count + 1);
    }
    g_autofree uint32_t *roots = g_new(uint32_t, count + 1);
    for (uint32_t f = 0; f <= count; f++)
        roots[f] = expansion->roots[f] = NONE;
    plan_clear(expansion->plan);
    expansion->trees->len = 0;
    struct expander expander = {work, roots, 0};
    for (size_t step = 0; step < G_N_ELEMENTS(work->jobs); step++)
        for (uint32_t job = 0; job < work->job_counts[step]; job++)
            expand_object(&expander, work->jobs[step].at[job].objects[0]);
    weigh_sites(work);
}

const struct expansion *pipeline_expand(const struct pipeline *pipeline)
{
    struct pipeline_work *work = pipeline->work;
    if (g_once_init_enter(&work->expanded)) {
        expand(work);
        g_once_init_leave(&work->expanded, 1);
    }
    return &work->expansion;
}

void pipeline_list_link_decisions(const struct pipeline *pipeline, BriefDecisionArray *out)
{
    const struct pipeline_work *work = pipeline->work;
    /* In a run for the totals, only the objects that an earlier run has left have any decisions. */
    if (work->request.detail == DETAIL_TOTALS)
        return;
    for (uint32_t job = 0; job < work->job_counts[AT_LINK]; job++) {
        const struct decision_log *log = &work->jobs[AT_LINK].at[job].objects[0]->log;
        for (uint32_t i = 0; i < log->standing.len; i++) {
            const struct decision *decision = &log->decisions.at[log->standing.at[i]];
            array_push(out, (struct brief_decision){decision, decision_log_depth(log, decision)});
        }
    }
}
