#include "sim/belief/fingerprint.h"

#include "sim/export/flags.h"

SourceWorkArray *work_by_source(const struct runner *runner, uint32_t function)
{
    const struct pipeline *pipeline = runner->pipeline;
    SourceWorkArray *parts = array_new(SourceWorkArray);
    if (!pipeline->functions[function].linked || pipeline->functions[function].samples <= 0)
        return parts;
    g_auto(TreeInstanceArray) instances = {0};
    tree_list_instances(pipeline_linked_body(pipeline, function)->ir.tree, true, &instances);
    for (uint32_t i = 0; i < instances.len; i++) {
        struct source_work part = {
            pipeline->graph->functions[instances.at[i].tree->function].body,
            pipeline_work_of(pipeline, function, instances.at[i].number).at[OPTIMIZE_FOR_SPEED]};
        if (part.work > 0)
            array_push(parts, part);
    }
    return parts;
}

static void add_levels(struct fingerprint *fingerprint, const struct runner *runner, uint32_t function,
                       double instructions)
{
    enum optimize_for level = pipeline_level(runner->pipeline, function);
    if (level == OPTIMIZE_FOR_SPEED || runner->pipeline->functions[function].samples <= 0)
        return;
    g_autoptr(SourceWorkArray) parts = work_by_source(runner, function);
    for (guint i = 0; i < parts->len; i++) {
        const struct source_work *part = &parts->at[i];
        float share = (float)(part->work / instructions);
        fingerprint->bins[TRAIT_SIZE_WORK][fingerprint_bin(part->source)] += share;
        fingerprint->bins[TRAIT_MINSIZE_WORK][fingerprint_bin(part->source)] +=
            level == OPTIMIZE_FOR_MINSIZE ? share : 0;
    }
}

struct fingerprint *fingerprint_of(const struct runner *runner)
{
    const struct testbed *testbed = runner->testbed;
    const struct model *model = &testbed->model;
    double all_bytes = MAX(model_calibrated_bytes(model, &testbed->usual, &testbed->usual), 1);
    double instructions = MAX(model_cost(model, COST_INSTRUCTIONS, &testbed->usual), 1);
    double call = model->weights.costs[COST_INSTRUCTIONS].overhead[OVERHEAD_CALLS];
    struct fingerprint *fingerprint = g_new0(struct fingerprint, 1);
    fingerprint->marked = setting_needs_profile(&runner->applied);
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        if (!runner->pipeline->functions[f].linked)
            continue;
        fingerprint->bins[TRAIT_BYTES][fingerprint_bin(f)] +=
            (float)(runner_function_bytes(runner, f) / all_bytes);
        fingerprint->bins[TRAIT_CALLS][fingerprint_bin(f)] +=
            (float)(call * runner->pipeline->functions[f].called / instructions);
        add_levels(fingerprint, runner, f, instructions);
    }
    return fingerprint;
}

void fingerprint_gaps(const struct fingerprint *a, const struct fingerprint *b, double gaps[GAP_COUNT])
{
    double apart[TRAITS] = {0}, net[TRAITS] = {0};
    for (int trait = 0; trait < TRAITS; trait++) {
        for (int i = 0; i < FINGERPRINT_BINS; i++) {
            double difference = (double)a->bins[trait][i] - b->bins[trait][i];
            apart[trait] += fabs(difference);
            net[trait] += difference;
        }
    }
    gaps[GAP_BYTES] = apart[TRAIT_BYTES];
    gaps[GAP_CALLS] = apart[TRAIT_CALLS];
    gaps[GAP_LEVELS] = apart[TRAIT_SIZE_WORK] + apart[TRAIT_MINSIZE_WORK];
    gaps[GAP_ALL_LEVELS] = pow(net[TRAIT_SIZE_WORK], 2) + pow(net[TRAIT_MINSIZE_WORK], 2);
    gaps[GAP_ALL_CALLS] = pow(net[TRAIT_CALLS], 2);
    gaps[GAP_MARKS] = a->marked != b->marked;
    gaps[GAP_ANY] = 1;
}
