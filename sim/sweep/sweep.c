/*
 * A point is only a number: its policy and its value on each axis are worked out from that. So any thread,
 * shard or later run can take any point, and all agree on what it is.
 */
#include "sim/sweep/sweep.h"

#include "sim/batch.h"

#include <gsl/gsl_qrng.h>
#include <string.h>

static bool add_axis(struct sweep *sweep, const char *text, struct error *err)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) < 2)
        return error_set(err, "expected KEY=A,B,C or KEY=LOW..HIGH[:STEP], found \"%s\"", text);
    const struct param *param = NULL;
    for (guint i = 0; i < sweep->bases->len; i++) {
        const struct setting *base = &sweep->bases->at[i];
        uint32_t index = setting_find(base, parts[0], err);
        array_push(sweep->indexes, index);
        if (index == NONE)
            continue;
        /* Policies may give one key different ranges, and the values must suit them all. */
        param = setting_param(base, index);
        struct axis trial;
        bool suits = axis_parse(&trial, param, parts[1], sweep->samples, err);
        axis_clear(&trial);
        if (!suits)
            return false;
    }
    if (!param)
        return false;
    for (guint i = 0; i < sweep->axes->len; i++)
        if (!strcmp(sweep_axis(sweep, i)->param->name, param->name))
            return error_set(err, "%s is varied twice; list all its values at once", param->name);
    struct axis axis;
    bool ok = axis_parse(&axis, param, parts[1], sweep->samples, err);
    array_push(sweep->axes, axis);
    return ok;
}

static bool draw_samples(struct sweep *sweep, struct error *err)
{
    unsigned dimensions = sweep->axes->len;
    if (!dimensions || dimensions > gsl_qrng_sobol->max_dimension)
        return error_set(err, "a sample varies from 1 to %u parameters", gsl_qrng_sobol->max_dimension);
    sweep->places = g_new(double, sweep->samples *dimensions);
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, dimensions);
    for (size_t i = 0; i < sweep->samples; i++)
        gsl_qrng_get(sequence, &sweep->places[i * dimensions]);
    gsl_qrng_free(sequence);
    return true;
}

static bool lay_out(struct sweep *sweep, struct error *err)
{
    double count = (double)sweep->bases->len * (double)MAX(sweep->samples, 1);
    for (guint i = 0; !sweep->samples && i < sweep->axes->len; i++)
        count *= sweep_axis(sweep, i)->values->len;
    if (count > (double)SWEEP_POINT_LIMIT)
        return error_set(err, "the sweep has %.15g points, and the limit is %d; --samples takes fewer", count,
                         SWEEP_POINT_LIMIT);
    sweep->count = sweep->study_points = (size_t)count;
    sweep->totals = g_new0(struct totals, sweep->count);
    sweep->done = g_new0(bool, sweep->count);
    return !sweep->samples || draw_samples(sweep, err);
}

struct sweep *sweep_new(const struct setting *bases, size_t base_count, const char *const *varied,
                        size_t samples, struct error *err)
{
    g_autoptr(Sweep) sweep = g_new0(struct sweep, 1);
    sweep->bases = array_append(array_new(SettingArray), bases, (guint)base_count);
    sweep->axes = array_new_owning(AxisArray, axis_clear);
    sweep->indexes = array_new(Uint32Array);
    sweep->samples = samples;
    g_mutex_init(&sweep->lock);
    for (; *varied; varied++)
        if (!add_axis(sweep, *varied, err))
            return NULL;
    return lay_out(sweep, err) ? g_steal_pointer(&sweep) : NULL;
}

bool sweep_over_suite(struct sweep *sweep, const struct members *members, struct error *err)
{
    size_t count = sweep->study_points * members->paths->len;
    if (count > SWEEP_POINT_LIMIT)
        return error_set(
            err, "the sweep has %zu points on all its studies, and the limit is %d; --samples takes fewer",
            count, SWEEP_POINT_LIMIT);
    sweep->count = count;
    g_free(sweep->totals);
    g_free(sweep->done);
    sweep->totals = g_new0(struct totals, count);
    sweep->done = g_new0(bool, count);
    sweep->studies = g_ptr_array_ref(members->paths);
    sweep->study_bases = g_ptr_array_new();
    for (guint i = 0; i < members->paths->len; i++)
        g_ptr_array_add(sweep->study_bases, members->inputs[i].settings);
    return true;
}

void sweep_free(struct sweep *sweep)
{
    if (!sweep)
        return;
    array_unref(sweep->bases);
    array_unref(sweep->axes);
    array_unref(sweep->indexes);
    g_clear_pointer(&sweep->studies, g_ptr_array_unref);
    g_clear_pointer(&sweep->study_bases, g_ptr_array_unref);
    g_mutex_clear(&sweep->lock);
    g_free(sweep->places);
    g_free(sweep->totals);
    g_free(sweep->done);
    g_free(sweep);
}

size_t sweep_base(const struct sweep *sweep, size_t point)
{
    return point % sweep->study_points / (sweep->study_points / sweep->bases->len);
}

double sweep_place(const struct sweep *sweep, size_t point, unsigned axis)
{
    if (sweep->samples)
        return sweep->places[((point % sweep->samples) * sweep->axes->len) + axis];
    for (unsigned later = axis + 1; later < sweep->axes->len; later++)
        point /= sweep_axis(sweep, later)->values->len;
    guint length = sweep_axis(sweep, axis)->values->len;
    return ((double)(point % length) + 0.5) / length;
}

double sweep_value(const struct sweep *sweep, size_t point, unsigned axis)
{
    return axis_at(sweep_axis(sweep, axis), sweep_place(sweep, point, axis));
}

/* The index of an axis's parameter in one base setting, or NONE if that policy lacks it. */
static uint32_t param_index(const struct sweep *sweep, size_t base, unsigned axis)
{
    return sweep->indexes->at[((size_t)axis * sweep->bases->len) + base];
}

static struct setting setting_from(const struct sweep *sweep, const SettingArray *bases, size_t point)
{
    size_t base = sweep_base(sweep, point);
    struct setting setting = bases->at[base];
    for (unsigned axis = 0; axis < sweep->axes->len; axis++) {
        uint32_t index = param_index(sweep, base, axis);
        if (index != NONE)
            setting_set(&setting, index, sweep_value(sweep, point, axis));
    }
    return setting;
}

struct setting sweep_setting(const struct sweep *sweep, size_t point)
{
    return setting_from(
        sweep, sweep->studies ? sweep->study_bases->pdata[point / sweep->study_points] : sweep->bases, point);
}

struct suite *sweep_as_suite(const struct sweep *sweep)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t point = 0; point < sweep->study_points; point++) {
        /* A name leaves out the options of any one study. */
        const struct setting setting = setting_from(sweep, sweep->bases, point);
        g_ptr_array_add(names, setting_spec(&setting));
    }
    struct suite *suite = suite_new(sweep->studies, names, false);
    for (size_t point = 0; point < sweep->count; point++)
        if (sweep->done[point])
            suite->totals[point] = sweep->totals[point];
    return suite;
}

struct running {
    struct sweep *sweep;
    const struct sweep_options *options;
    const size_t *points;
    struct totals last, rounded; /* the latest point's; rounding is slow, and the next often has the same */
};

static struct setting next_setting(void *data, size_t index)
{
    const struct running *running = data;
    return sweep_setting(running->sweep, running->points[index]);
}

static bool keep_point(void *data, size_t index, const struct runner *runner)
{
    struct running *running = data;
    size_t point = running->points[index];
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&running->sweep->lock);
    for (const struct figure *figure = figures; figure->key; figure++) {
        double value = figure_value(figure, &runner->totals);
        if (value != figure_value(figure, &running->last))
            figure_set(figure, &running->rounded,
                       figure->style == FIGURE_COUNT ? value : round_to_digits(value, SWEEP_DIGITS));
    }
    running->last = runner->totals;
    running->sweep->totals[point] = running->rounded;
    running->sweep->done[point] = true;
    return !running->options->on_point || running->options->on_point(running->options->data, point);
}

/* How much a run must redo when one parameter changes, from the least. */
enum rework { REDO_NOTHING, REDO_BUILD, REDO_END_OF_PLAN, REDO_PLAN, REDO_GRAPH, REWORK_KINDS };

static enum rework rework_of(const struct sweep *sweep, size_t base, unsigned axis)
{
    const struct setting *setting = &sweep->bases->at[base];
    uint32_t index = param_index(sweep, base, axis);
    if (index == NONE)
        return REDO_NOTHING;
    const struct param *param = setting_param(setting, index);
    if (param_rebuilds_graph(param))
        return REDO_GRAPH;
    if (setting->policy->ignores_cgscc && param_follows_policy(param))
        return REDO_BUILD;
    return index == P_MAX_BLOAT ? REDO_END_OF_PLAN : REDO_PLAN;
}

/*
 * Gives the point that a study runs after `turn` others. A grid is counted through like an odometer, with the
 * axes that are cheapest to change as its lowest digits.
 */
static size_t point_at_turn(const struct sweep *sweep, size_t turn)
{
    if (sweep->samples)
        return turn;
    size_t base = sweep_base(sweep, turn), point = base * (sweep->study_points / sweep->bases->len);
    for (enum rework rework = 0; rework < REWORK_KINDS; rework++) {
        size_t stride = 1;
        for (unsigned axis = sweep->axes->len; axis-- > 0;) {
            guint length = sweep_axis(sweep, axis)->values->len;
            if (rework_of(sweep, base, axis) == rework) {
                point += turn % length * stride;
                turn /= length;
            }
            stride *= length;
        }
    }
    return point;
}

SizeArray *sweep_pending(struct sweep *sweep, const struct sweep_options *options)
{
    SizeArray *points = array_new(SizeArray);
    g_mutex_lock(&sweep->lock);
    for (size_t turn = 0; turn < sweep->study_points; turn++) {
        size_t point = (options->study * sweep->study_points) + point_at_turn(sweep, turn);
        if (point % MAX(options->shards, 1) == options->shard && !sweep->done[point])
            array_push(points, point);
    }
    g_mutex_unlock(&sweep->lock);
    return points;
}

bool sweep_run(struct sweep *sweep, struct testbed *testbed, const struct sweep_options *options,
               struct error *err)
{
    g_autoptr(SizeArray) points = sweep_pending(sweep, options);
    struct running running = {.sweep = sweep, .options = options, .points = points->at};
    struct batch batch = {.count = points->len,
                          .jobs = options->jobs,
                          .data = &running,
                          .setting = next_setting,
                          .done = keep_point};
    return batch_each(testbed, &batch, err);
}
