#include "sim/belief/penalties.h"

/* A function may run this much more than expected for ordinary reasons. */
#define ORDINARY_EXCESS 1.2
/*
 * This share of a residual becomes penalties. The Gaussian process learns the rest, so it still expects some
 * error in the candidates that avoid the penalised code.
 */
#define BLAMED_SHARE 0.5
/*
 * Penalties may push an earlier build's estimate this far past its measurement, which is no more exact than
 * that.
 */
#define OVERSHOOT 0.005
/*
 * No level triples a function's work, and no call costs ten times the usual. A larger excess comes from the
 * workload, and not from the build.
 */
#define MOST_FOR_LEVEL 2.0F
#define MOST_FOR_CALLS 9.0F
/* An excess instruction is taken to cost at most this many times an average one. */
#define MOST_BLAME 2.0

static double call_instructions(const struct runner *runner)
{
    return runner->testbed->model.weights.costs[COST_INSTRUCTIONS].overhead[OVERHEAD_CALLS];
}

static double entries_of(const struct runner *runner, uint32_t function)
{
    return runner->pipeline->functions[function].linked ? runner->pipeline->functions[function].called : 0;
}

void penalties_learn_default(struct penalties *penalties, const struct runner *runner, const double *counts)
{
    uint32_t count = runner->testbed->program->function_count;
    g_autofree double *modelled = g_new0(double, count + 1);
    double *real = g_new0(double, count + 1);
    for (uint32_t f = 0; f < count; f++) {
        g_autoptr(SourceWorkArray) parts = work_by_source(runner, f);
        const struct source_work *part = parts->at;
        double whole = 0;
        for (guint i = 0; i < parts->len; i++)
            whole += part[i].work;
        for (guint i = 0; i < parts->len; i++) {
            modelled[part[i].source] += part[i].work;
            real[part[i].source] += counts[f] * part[i].work / whole;
        }
    }
    penalties_clear(penalties);
    penalties->scales = real;
    penalties->entries = g_new(double, count + 1);
    for (uint32_t f = 0; f < count; f++) {
        real[f] = modelled[f] > 0 ? real[f] / modelled[f] : 0;
        penalties->entries[f] = entries_of(runner, f);
    }
}

/*
 * Gives the instructions that a function ran beyond those expected, and adds them to `added`. They are split
 * between its level and the calls to it that the default did not make, in the ratio of what the model charges
 * for each. The level's part is spread over the source functions inlined there, the busiest getting most.
 */
static double add_excess(struct penalties *added, const struct penalties *known, const struct runner *runner,
                         uint32_t function, double count)
{
    g_autoptr(SourceWorkArray) parts = work_by_source(runner, function);
    const struct source_work *part = parts->at;
    double expected = 0, whole = 0, squares = 0;
    for (guint i = 0; i < parts->len; i++) {
        expected += known->scales[part[i].source] * part[i].work;
        whole += part[i].work;
        squares += part[i].work * part[i].work;
    }
    enum optimize_for level = pipeline_level(runner->pipeline, function);
    const double *weights = runner->testbed->model.weights.costs[COST_INSTRUCTIONS].overhead;
    double entries = entries_of(runner, function), excess = count - (ORDINARY_EXCESS * expected);
    double by_calls = MAX(entries - known->entries[function], 0) * call_instructions(runner),
           by_level =
               level == OPTIMIZE_FOR_SPEED ? 0 : whole * (weights[OVERHEAD_SIZE] + weights[OVERHEAD_MINSIZE]);
    if (excess <= 0 || expected <= 0 || by_calls + by_level <= 0)
        return 0;
    double each = excess / (by_calls + by_level);
    if (by_calls > 0)
        added->for_calls[fingerprint_bin(function)] +=
            (float)(each * by_calls / (entries * call_instructions(runner)));
    float *for_level = level == OPTIMIZE_FOR_SIZE ? added->for_size : added->for_minsize;
    for (guint i = 0; i < parts->len; i++)
        for_level[fingerprint_bin(part[i].source)] += (float)(each * by_level * part[i].work / squares);
    return excess;
}

static void scale_within_bounds(struct penalties *added, float factor)
{
    for (int bin = 0; bin < FINGERPRINT_BINS; bin++) {
        added->for_size[bin] = MIN(factor * added->for_size[bin], MOST_FOR_LEVEL);
        added->for_minsize[bin] = MIN(factor * added->for_minsize[bin], MOST_FOR_LEVEL);
        added->for_calls[bin] = MIN(factor * added->for_calls[bin], MOST_FOR_CALLS);
    }
}

void penalties_learn(struct penalties *penalties, const struct runner *runner, const double *counts,
                     double all, const struct residual *residuals, size_t count)
{
    struct penalties added = {.scales = NULL};
    double excess = 0;
    for (uint32_t f = 0; penalties->scales && f < runner->testbed->program->function_count; f++)
        excess += add_excess(&added, penalties, runner, f, counts[f]);
    double blame = MIN(BLAMED_SHARE * residuals->share, MOST_BLAME * excess / all), kept = 1;
    if (!(blame > 0))
        return;
    scale_within_bounds(&added, (float)(blame / penalties_share(&added, residuals->fingerprint)));
    /* The penalties shrink until no earlier build with the same code is estimated over what it measured. */
    for (size_t i = 1; i < count; i++)
        kept = fmin(kept, MAX(residuals[i].share + OVERSHOOT, 0) /
                              penalties_share(&added, residuals[i].fingerprint));
    scale_within_bounds(&added, (float)kept);
    for (int bin = 0; bin < FINGERPRINT_BINS; bin++) {
        penalties->for_size[bin] += added.for_size[bin];
        penalties->for_minsize[bin] += added.for_minsize[bin];
        penalties->for_calls[bin] += added.for_calls[bin];
    }
}

void penalties_clear(struct penalties *penalties)
{
    g_clear_pointer(&penalties->scales, g_free);
    g_clear_pointer(&penalties->entries, g_free);
}

double penalties_share(const struct penalties *penalties, const struct fingerprint *fingerprint)
{
    double share = 0;
    for (int bin = 0; bin < FINGERPRINT_BINS; bin++)
        share += ((double)penalties->for_calls[bin] * fingerprint->bins[TRAIT_CALLS][bin]) +
                 ((double)penalties->for_size[bin] * fingerprint->bins[TRAIT_SIZE_WORK][bin]) +
                 ((double)penalties->for_minsize[bin] * fingerprint->bins[TRAIT_MINSIZE_WORK][bin]);
    return share;
}

double penalty_of_call(const struct penalties *penalties, const struct runner *runner, uint32_t callee)
{
    uint32_t symbol = penalties ? pipeline_symbol(runner->pipeline, callee) : NONE;
    return symbol == NONE ? 0 : penalties->for_calls[fingerprint_bin(symbol)] * call_instructions(runner);
}

double penalty_at_level(const struct penalties *penalties, const struct runner *runner, uint32_t function,
                        enum optimize_for level)
{
    if (!penalties || !penalties->scales || level == OPTIMIZE_FOR_SPEED)
        return 0;
    g_autoptr(SourceWorkArray) parts = work_by_source(runner, function);
    double cost = 0;
    for (guint i = 0; i < parts->len; i++) {
        const struct source_work *part = &parts->at[i];
        uint32_t bin = fingerprint_bin(part->source);
        cost += part->work * (penalties->for_size[bin] +
                              (level == OPTIMIZE_FOR_MINSIZE ? penalties->for_minsize[bin] : 0));
    }
    return cost;
}

double penalties_cost(const struct penalties *penalties, const struct runner *runner)
{
    double cost = 0;
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++)
        if (runner->pipeline->functions[f].samples > 0)
            cost += penalty_at_level(penalties, runner, f, pipeline_level(runner->pipeline, f)) +
                    (entries_of(runner, f) * penalty_of_call(penalties, runner, f));
    return cost;
}
