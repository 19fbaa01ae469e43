/* What a sweep's points show: the frontier, and which parameters matter. */
#include "sim/sweep/sweep.h"

static int by_size(const void *a, const void *b, void *data)
{
    size_t i = *(const size_t *)a, j = *(const size_t *)b;
    const struct totals *totals = data;
    if (totals[i].text_bytes != totals[j].text_bytes)
        return COMPARE(totals[i].text_bytes, totals[j].text_bytes);
    if (totals[i].speedup != totals[j].speedup)
        return COMPARE(totals[j].speedup, totals[i].speedup);
    return COMPARE(i, j);
}

SizeArray *frontier_of(const struct totals *totals, const bool *done, size_t count)
{
    SizeArray *points = array_new(SizeArray);
    for (size_t point = 0; point < count; point++)
        if (!done || done[point])
            array_push(points, point);
    array_sort_with_data(points, by_size, (void *)totals);
    size_t *sorted = points->at;
    guint kept = 0;
    for (guint i = 0; i < points->len; i++)
        if (!kept || totals[sorted[i]].speedup > totals[sorted[kept - 1]].speedup)
            sorted[kept++] = sorted[i];
    return array_resize(points, kept);
}

/*
 * How many levels an axis has as a factor in the analysis of variance. A sampled range is cut into bands, few
 * enough that chance does not look like influence.
 */
static size_t level_count(const struct sweep *sweep, unsigned axis)
{
    if (axis == sweep->axes->len)
        return sweep->bases->len;
    const DoubleArray *values = sweep_axis(sweep, axis)->values;
    size_t bands = MAX((size_t)cbrt((double)sweep->samples), 2);
    return values && (!sweep->samples || values->len <= 2 * bands) ? values->len : bands;
}

struct effect {
    double share, spread;
};

struct level {
    double sum, points;
};

/*
 * The main effect of an axis, by a one-way analysis of variance; or that of the base, if `axis` is one past
 * the last.
 */
static struct effect main_effect(const struct sweep *sweep, unsigned axis, bool of_size)
{
    size_t count = level_count(sweep, axis);
    g_autofree struct level *levels = g_new0(struct level, count);
    double points = 0, mean = 0, squares = 0;
    for (size_t point = 0; point < sweep->count; point++) {
        if (!sweep->done[point])
            continue;
        double value = of_size ? sweep->totals[point].text_bytes : sweep->totals[point].speedup;
        size_t level = axis == sweep->axes->len ? sweep_base(sweep, point)
                                                : (size_t)(sweep_place(sweep, point, axis) * (double)count);
        levels[level].sum += value;
        levels[level].points++;
        double step = value - mean;
        mean += step / ++points;
        squares += step * (value - mean);
    }
    double between = 0, lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (levels[i].points == 0)
            continue;
        double level_mean = levels[i].sum / levels[i].points;
        between += levels[i].points * (level_mean - mean) * (level_mean - mean);
        lowest = MIN(lowest, level_mean);
        highest = MAX(highest, level_mean);
    }
    return squares > 0 ? (struct effect){between / squares, (highest - lowest) / mean} : (struct effect){0};
}

static int by_strength(const void *a, const void *b)
{
    const struct influence *x = a, *y = b;
    return COMPARE(y->size_share + y->speed_share, x->size_share + x->speed_share);
}

InfluenceArray *sweep_influences(const struct sweep *sweep)
{
    InfluenceArray *list = array_new(InfluenceArray);
    for (unsigned axis = 0; axis < sweep->axes->len + (sweep->bases->len > 1); axis++) {
        struct effect size = main_effect(sweep, axis, true), speed = main_effect(sweep, axis, false);
        struct influence influence = {axis < sweep->axes->len ? sweep_axis(sweep, axis)->param->name
                                                              : "policy",
                                      size.share, speed.share, size.spread, speed.spread};
        array_push(list, influence);
    }
    array_sort(list, by_strength);
    return list;
}
