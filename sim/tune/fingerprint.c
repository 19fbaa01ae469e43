#include "sim/tune/fingerprint.h"

/* Keeps the logarithm of a tiny function's size from swinging. */
#define SMALL_BYTES 50.0

/* The samples that each function's body holds in the end. Inlined calls take their share of the callee's. */
static double *samples_by_body(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    const struct profile *profile = plan->graph->profile;
    uint32_t count = plan->graph->program->function_count;
    double *samples = g_new0(double, count + 1);
    g_autofree double *taken = g_new0(double, count + 1);
    for (uint32_t c = 1; c < profile->context_count; c++)
        if (plan->owners[c].instance != NONE)
            samples[plan->instances[plan->owners[c].instance].root] +=
                (double)profile_own_samples(profile, c);
    for (guint i = 0; i < runner->cleanup->decisions->len; i++) {
        const struct late_decision *late = &ELEMENTS(runner->cleanup->decisions, struct late_decision)[i];
        if (!late->inlined || plan->functions[late->callee].entries <= 0)
            continue;
        double share = MIN((double)late->count / plan->functions[late->callee].entries, 1);
        samples[plan_root(plan, late->site)] += samples[late->callee] * share;
        taken[late->callee] += share;
    }
    for (uint32_t f = 0; f < count; f++)
        samples[f] *= runner->cleanup->functions[f].linked ? MAX(1 - taken[f], 0) : 0;
    return samples;
}

static int busiest_first(const void *a, const void *b)
{
    return COMPARE(((const struct busy_function *)b)->work, ((const struct busy_function *)a)->work);
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct busy_function *)a)->id, ((const struct busy_function *)b)->id);
}

static void keep_busiest(struct outline *outline, GArray *busy)
{
    g_array_sort(busy, busiest_first);
    outline->busy_count = MIN(busy->len, OUTLINE_BUSIEST);
    g_array_sort(g_array_set_size(busy, outline->busy_count), by_id);
    for (uint32_t i = 0; i < outline->busy_count; i++)
        outline->busiest[i] = ELEMENTS(busy, struct busy_function)[i];
}

struct outline *outline_of(const struct runner *runner)
{
    const struct testbed *testbed = runner->testbed;
    const struct model *model = &testbed->model;
    double all_bytes = MAX(model_calibrated_bytes(model, &testbed->usual, &testbed->usual), 1);
    double instructions = MAX(model_instructions(model, &testbed->usual), 1);
    double per_call = model->overhead[OVERHEAD_CALLS] / instructions;
    double per_sample = testbed->usual.work / instructions / (double)MAX(testbed->graph->samples, 1);

    struct outline *outline = g_new0(struct outline, 1);
    g_autofree double *samples = samples_by_body(runner);
    g_autoptr(GArray) busy = ARRAY_OF(struct busy_function);
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        if (!runner->cleanup->functions[f].linked)
            continue;
        double bytes = MAX(runner_function_bytes(runner, f), 0);
        outline->bytes[f % OUTLINE_BINS] += (float)(bytes / all_bytes);
        outline->calls[f % OUTLINE_BINS] += (float)(runner->cleanup->functions[f].calls * per_call);
        struct busy_function function = {f, (float)(samples[f] * per_sample),
                                         (float)log(bytes + SMALL_BYTES)};
        if (samples[f] > 0)
            g_array_append_val(busy, function);
    }
    keep_busiest(outline, busy);
    return outline;
}

static double bins_apart(const float *a, const float *b)
{
    double sum = 0;
    for (int i = 0; i < OUTLINE_BINS; i++)
        sum += fabs((double)a[i] - b[i]);
    return sum;
}

/* How well a function is compiled holds for its whole work, and says less the more its size has changed. */
static double shared_work(const struct outline *a, const struct outline *b)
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

void outline_gaps(const struct outline *a, const struct outline *b, double gaps[GAP_COUNT])
{
    gaps[GAP_BYTES] = bins_apart(a->bytes, b->bytes);
    gaps[GAP_CALLS] = bins_apart(a->calls, b->calls);
    gaps[GAP_WORK] = MAX(shared_work(a, a) + shared_work(b, b) - (2 * shared_work(a, b)), 0);
}
