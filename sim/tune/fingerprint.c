#include "sim/tune/fingerprint.h"

/* Keeps the logarithm of a tiny function's size from swinging. */
#define SMALL_BYTES 50.0

static int busiest_first(const void *a, const void *b)
{
    return COMPARE(((const struct busy_function *)b)->work, ((const struct busy_function *)a)->work);
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct busy_function *)a)->id, ((const struct busy_function *)b)->id);
}

static void keep_busiest(struct fingerprint *fingerprint, GArray *busy)
{
    g_array_sort(busy, busiest_first);
    fingerprint->busy_count = MIN(busy->len, FINGERPRINT_BUSIEST);
    g_array_sort(g_array_set_size(busy, fingerprint->busy_count), by_id);
    for (uint32_t i = 0; i < fingerprint->busy_count; i++)
        fingerprint->busiest[i] = ELEMENTS(busy, struct busy_function)[i];
}

struct fingerprint *fingerprint_of(const struct runner *runner)
{
    const struct testbed *testbed = runner->testbed;
    const struct model *model = &testbed->model;
    double all_bytes =
        MAX(model_calibrated_bytes(model, &runner->testbed->usual, &runner->testbed->usual), 1);
    double instructions = MAX(model_cost(model, COST_INSTRUCTIONS, &testbed->usual), 1);
    double per_sample = model_fixed_cost(model, COST_INSTRUCTIONS, &testbed->usual) / instructions /
                        (double)MAX(testbed->graph->samples, 1);

    struct fingerprint *fingerprint = g_new0(struct fingerprint, 1);
    g_autoptr(GArray) busy = ARRAY_OF(struct busy_function);
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        if (!runner->pipeline->functions[f].linked)
            continue;
        double bytes = runner_function_bytes(runner, f);
        fingerprint->bytes[f % FINGERPRINT_BINS] += (float)(bytes / all_bytes);
        fingerprint->calls[f % FINGERPRINT_BINS] +=
            (float)(model_overhead_cost(model, COST_INSTRUCTIONS, &runner->overhead[f]) / instructions);
        struct busy_function function = {f, (float)(runner->pipeline->functions[f].samples * per_sample),
                                         (float)log(bytes + SMALL_BYTES)};
        if (runner->pipeline->functions[f].samples > 0)
            g_array_append_val(busy, function);
    }
    keep_busiest(fingerprint, busy);
    return fingerprint;
}

static double bins_apart(const float *a, const float *b)
{
    double sum = 0;
    for (int i = 0; i < FINGERPRINT_BINS; i++)
        sum += fabs((double)a[i] - b[i]);
    return sum;
}

/* How well a function is compiled holds for its whole work, and says less the more its size has changed. */
static double shared_work(const struct fingerprint *a, const struct fingerprint *b)
{
    double sum = 0;
    for (uint32_t i = 0, j = 0; i < a->busy_count && j < b->busy_count;) {
        const struct busy_function *left = &a->busiest[i], *right = &b->busiest[j];
        if (left->id == right->id)
            sum += (double)left->work * right->work * exp(-fabs((double)left->log_bytes - right->log_bytes));
        i += left->id <= right->id;
        j += right->id <= left->id;
    }
    return sum;
}

void fingerprint_gaps(const struct fingerprint *a, const struct fingerprint *b, double gaps[GAP_COUNT])
{
    gaps[GAP_BYTES] = bins_apart(a->bytes, b->bytes);
    gaps[GAP_CALLS] = bins_apart(a->calls, b->calls);
    gaps[GAP_WORK] = MAX(shared_work(a, a) + shared_work(b, b) - (2 * shared_work(a, b)), 0);
}
