#include "sim/belief/penalties.h"

#include "inliner/plan/levels.h"

/* A function may run this much more than expected for ordinary reasons, such as the calls that it still
 * makes. */
#define ORDINARY_EXCESS 1.2
/* An instruction too many is blamed for at most this many of an ordinary one's time. */
#define MOST_BLAME 2.0

void penalties_learn_default(struct penalties *penalties, const struct runner *runner, const double *counts)
{
    uint32_t count = runner->testbed->program->function_count;
    g_autofree double *modelled = g_new0(double, count + 1);
    double *real = g_new0(double, count + 1);
    for (uint32_t f = 0; f < count; f++) {
        g_autoptr(GArray) parts = work_by_source(runner, f);
        const struct source_work *part = ELEMENTS(parts, struct source_work);
        double whole = 0;
        for (guint i = 0; i < parts->len; i++)
            whole += part[i].work;
        for (guint i = 0; i < parts->len; i++) {
            modelled[part[i].source] += part[i].work;
            real[part[i].source] += counts[f] * part[i].work / whole;
        }
    }
    for (uint32_t f = 0; f < count; f++)
        real[f] = modelled[f] > 0 ? real[f] / modelled[f] : 0;
    g_free(penalties->scales);
    penalties->scales = real;
}

/* Adds a function's excess to its sources, as instructions for each unit of their work, and gives it. */
static double add_excess(struct penalties *shape, const double *scales, const struct runner *runner,
                         uint32_t function, double count)
{
    enum optimize_for level = plan_level(runner->pipeline->plan, function);
    g_autoptr(GArray) parts = work_by_source(runner, function);
    const struct source_work *part = ELEMENTS(parts, struct source_work);
    double expected = 0, whole = 0;
    for (guint i = 0; i < parts->len; i++) {
        expected += scales[part[i].source] * part[i].work;
        whole += part[i].work;
    }
    double excess = count - (ORDINARY_EXCESS * expected);
    if (level == OPTIMIZE_FOR_SPEED || excess <= 0 || expected <= 0)
        return 0;
    /* The busier a source is in it, the likelier it is the one. */
    double squares = 0;
    for (guint i = 0; i < parts->len; i++)
        squares += part[i].work * part[i].work / whole;
    for (guint i = 0; i < parts->len; i++)
        (level == OPTIMIZE_FOR_SIZE ? shape->for_size
                                    : shape->for_minsize)[fingerprint_bin(part[i].source)] +=
            (float)(excess * part[i].work / whole / squares);
    return excess;
}

void penalties_learn(struct penalties *penalties, const struct runner *runner, const double *counts,
                     double all, double residual)
{
    struct penalties shape = {.scales = NULL};
    double excess = 0;
    for (uint32_t f = 0; penalties->scales && f < runner->testbed->program->function_count; f++)
        excess += add_excess(&shape, penalties->scales, runner, f, counts[f]);
    double blame = MIN(residual, MOST_BLAME * excess / all);
    if (!(blame > 0))
        return;
    g_autofree struct fingerprint *fingerprint = fingerprint_of(runner);
    float factor = (float)(blame / penalties_share(&shape, fingerprint));
    for (int bin = 0; bin < FINGERPRINT_BINS; bin++) {
        float for_size = factor * shape.for_size[bin];
        penalties->for_size[bin] += for_size;
        /* What was put down to `minsize` turns out to be the price of `size` already. */
        penalties->for_minsize[bin] =
            MAX(penalties->for_minsize[bin] - for_size, 0) + (factor * shape.for_minsize[bin]);
    }
}

void penalties_clear(struct penalties *penalties)
{
    g_clear_pointer(&penalties->scales, g_free);
}

double penalties_share(const struct penalties *penalties, const struct fingerprint *fingerprint)
{
    double share = 0;
    for (int bin = 0; bin < FINGERPRINT_BINS; bin++)
        share += ((double)penalties->for_size[bin] * fingerprint->bins[TRAIT_SIZE_WORK][bin]) +
                 ((double)penalties->for_minsize[bin] * fingerprint->bins[TRAIT_MINSIZE_WORK][bin]);
    return share;
}

double penalty_at_level(const struct penalties *penalties, const struct runner *runner, uint32_t function,
                        enum optimize_for level)
{
    if (!penalties || !penalties->scales || level == OPTIMIZE_FOR_SPEED)
        return 0;
    g_autoptr(GArray) parts = work_by_source(runner, function);
    double cost = 0;
    for (guint i = 0; i < parts->len; i++) {
        const struct source_work *part = &ELEMENTS(parts, struct source_work)[i];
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
            cost += penalty_at_level(penalties, runner, f, plan_level(runner->pipeline->plan, f));
    return cost;
}
