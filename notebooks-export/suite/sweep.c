#include "notebooks-export/suite/sweep.h"

#include "notebooks-export/suite/text.h"

/*
 * A sweep with the same axes, whose totals are each setting's means over the suite. It borrows everything but
 * `totals` and `done`, which the caller frees.
 */
static struct sweep sweep_of_means(const struct sweep *sweep, const struct suite *suite)
{
    struct sweep means = {.bases = sweep->bases,
                          .axes = sweep->axes,
                          .samples = sweep->samples,
                          .places = sweep->places,
                          .count = sweep->study_points,
                          .study_points = sweep->study_points,
                          .totals = suite_mean_totals(suite),
                          .done = g_new(bool, sweep->study_points)};
    for (size_t point = 0; point < means.count; point++)
        means.done[point] = !isnan(means.totals[point].text_bytes);
    return means;
}

/*
 * Gives a row with the values of the axes put first, and frees `row`. The `policy` of `row`, a whole spec,
 * wins.
 */
static json_t *with_values(const struct sweep *sweep, size_t point, json_t *row)
{
    json_t *whole = sweep_varied_values(sweep, point);
    json_object_update_new(whole, row);
    return whole;
}

json_t *suite_sweep_json(const struct sweep *sweep, const struct suite *suite, bool with_rows)
{
    const struct sweep means = sweep_of_means(sweep, suite);
    g_autofree bool *frontier = sweep_frontier_marks(&means);
    json_t *rows = json_array(), *mean_rows = json_array(), *result = suite_header(suite, "sweep");
    for (size_t point = 0; with_rows && point < sweep->count; point++)
        if (sweep->done[point])
            json_array_append_new(
                rows, with_values(sweep, point, suite_row(suite, point / means.count, point % means.count)));
    for (size_t point = 0; point < means.count; point++) {
        if (!means.done[point])
            continue;
        json_t *row = with_values(sweep, point, suite_mean_row(suite, point));
        json_object_set_new(row, "frontier", json_boolean(frontier[point]));
        json_array_append_new(mean_rows, row);
    }
    json_object_update_new(result, json_pack("{so so so}", "influence", sweep_influence_rows(&means),
                                             "results", rows, "means", mean_rows));
    g_free(means.totals);
    g_free(means.done);
    return result;
}

void suite_sweep_text(GString *out, const struct sweep *sweep, const struct suite *suite,
                      struct display display)
{
    const struct sweep means = sweep_of_means(sweep, suite);
    bool whole = true;
    for (size_t point = 0; point < means.count; point++)
        whole &= means.done[point];
    g_autofree bool *shown = whole && means.count > SMALL_SWEEP ? sweep_frontier_marks(&means) : NULL;
    if (shown)
        g_string_append_printf(
            out, "Of %zu settings, these are on the frontier of the means; --format csv gives every one.\n\n",
            means.count);
    suite_rows_text(out, suite, shown, display);
    if (whole) {
        suite_means_text(out, suite, shown, display);
        sweep_influence_text(out, &means, display);
    } else {
        g_string_append(
            out, "\nThis is one shard. For the means, merge the shards' CSV and give that to --resume.\n");
    }
    g_free(means.totals);
    g_free(means.done);
}
