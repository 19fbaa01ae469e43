#include "notebooks-export/results/stability.h"

static json_t *interval_row(const struct stability *stability, const struct figure *figure, double confidence)
{
    struct interval interval = stability_interval(stability, figure, confidence / 100);
    return json_pack("{ss so so so so so}", "figure", figure->key, "value",
                     json_figure(figure_value(figure, &stability->original)), "low",
                     json_figure(interval.low), "high", json_figure(interval.high), "mean",
                     json_figure(interval.mean), "deviation", json_figure(interval.deviation));
}

static json_t *interval_rows(const struct stability_view *view)
{
    json_t *rows = json_array();
    for (const struct figure *figure = figures; figure->key; figure++)
        json_array_append_new(rows, interval_row(view->stability, figure, view->confidence));
    return rows;
}

static json_t *flip_rows(const struct stability *stability, unsigned most)
{
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(stability->flips->len, most); i++) {
        const struct unsteady *flip = &stability->flips->at[i];
        json_array_append_new(rows,
                              json_pack("{so so so so sb so}", "caller", json_text(flip->caller), "callee",
                                        json_text(flip->callee), "context", json_text(flip->context), "count",
                                        json_figure((double)flip->count), "inlined", flip->inlined, "flipped",
                                        json_figure((double)flip->flips / stability->resamples)));
    }
    return rows;
}

static const struct column interval_columns[] = {{"figure", "figure", CELL_TEXT},
                                                 {"value", "value", CELL_NUMBER},
                                                 {"low", "low", CELL_NUMBER},
                                                 {"high", "high", CELL_NUMBER},
                                                 {"mean", "mean", CELL_NUMBER},
                                                 {"deviation", "deviation", CELL_NUMBER},
                                                 {0}};

/* The rows have different units, so each is rounded to suit its own. */
static void round_for_text(json_t *row, const struct figure *figure)
{
    double scale = figure->style == FIGURE_COUNT ? 1 : 1e4;
    for (const struct column *column = interval_columns + 1; column->key; column++) {
        double value = json_number_value(json_object_get(row, column->key));
        json_object_set_new(row, column->key, json_figure(round(value * scale) / scale));
    }
}

void stability_text(GString *out, const struct stability_view *view, unsigned top, struct display display)
{
    static const struct column columns[] = {
        {"count", "count", CELL_COUNT},     {"inlined", "inlined", CELL_TEXT},
        {"flipped", "flipped", CELL_SHARE}, {"callee", "callee", CELL_NAME},
        {"caller", "into", CELL_NAME},      {0}};
    const struct stability *stability = view->stability;
    json_auto_t *intervals = interval_rows(view);
    result_describe_inputs(out, view->testbed);
    for (size_t i = 0; figures[i].key; i++)
        round_for_text(json_array_get(intervals, i), &figures[i]);
    g_string_append_printf(
        out,
        "\n%g%% intervals over %u resamples. They cover the chance of sampling, and not the "
        "error of the estimates.\n",
        view->confidence, stability->resamples);
    table_text(out, interval_columns, intervals, display);
    g_string_append_printf(out, "\nEvery run inlines %u calls. Decisions that flip: %u\n", stability->steady,
                           stability->flips->len);
    json_auto_t *flips = flip_rows(stability, top);
    if (json_array_size(flips))
        table_text(out, columns, flips, display);
}

void stability_csv(GString *out, const struct stability_view *view)
{
    json_auto_t *intervals = interval_rows(view);
    table_csv(out, interval_columns, intervals);
}

json_t *stability_json(const struct stability_view *view)
{
    const struct stability *stability = view->stability;
    g_autofree char *spec = setting_spec(view->setting);
    json_t *object = result_header(view->testbed, "stability");
    json_object_update_new(
        object, json_pack("{so sI sI sI so so sI so}", "policy", json_text(spec), "resamples",
                          (json_int_t)stability->resamples, "seed", (json_int_t)view->options.seed, "clump",
                          (json_int_t)view->options.clump, "confidence", json_figure(view->confidence / 100),
                          "intervals", interval_rows(view), "steady", (json_int_t)stability->steady, "flips",
                          flip_rows(stability, UINT32_MAX)));
    return object;
}
