#include "sim/tune/fingerprint.h"

struct fingerprint *fingerprint_of(const struct runner *runner)
{
    const struct testbed *testbed = runner->testbed;
    const struct model *model = &testbed->model;
    double all_bytes = MAX(model_calibrated_bytes(model, &testbed->usual, &testbed->usual), 1);
    double instructions = MAX(model_cost(model, COST_INSTRUCTIONS, &testbed->usual), 1);
    struct fingerprint *fingerprint = g_new0(struct fingerprint, 1);
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        if (!runner->pipeline->functions[f].linked)
            continue;
        const float *parts = runner->overhead[f].parts;
        const struct overhead calls = {{[OVERHEAD_CALLS] = parts[OVERHEAD_CALLS],
                                        [OVERHEAD_TRIVIAL_CALLS] = parts[OVERHEAD_TRIVIAL_CALLS]}};
        const double traits[TRAITS] = {
            [TRAIT_BYTES] = runner_function_bytes(runner, f) / all_bytes,
            [TRAIT_CALLS] = model_overhead_cost(model, COST_INSTRUCTIONS, &calls) / instructions,
            [TRAIT_SIZE_WORK] = parts[OVERHEAD_SIZE] / instructions,
            [TRAIT_MINSIZE_WORK] = parts[OVERHEAD_MINSIZE] / instructions};
        for (int trait = 0; trait < TRAITS; trait++)
            fingerprint->bins[trait][f % FINGERPRINT_BINS] += (float)traits[trait];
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
    gaps[GAP_ANY] = 1;
}
