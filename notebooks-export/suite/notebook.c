#include "notebooks-export/suite/notebook.h"

#include "notebooks-export/suite/tables.h"
#include "notebooks-export/sweep/sweep.h"

static void write_studies(GString *out, const struct notebook_source *source)
{
    json_auto_t *rows = suite_studies(source->suite);
    rows_csv(out, rows);
}

/* Two series may hold the same setting, so rows are joined by its number. */
static void write_results(GString *out, const struct notebook_source *source)
{
    json_auto_t *rows = suite_rows(source->suite);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_set_new(json_array_get(rows, i), "setting",
                            json_integer((json_int_t)(i % source->suite->settings->len) + 1));
    rows_csv(out, rows);
}

static void write_means(GString *out, const struct notebook_source *source)
{
    json_auto_t *rows = suite_means(source->suite);
    for (guint i = 0; i < json_array_size(rows); i++) {
        const struct overview_point *point = overview_point(source->overview, i);
        json_object_update_new(
            json_array_get(rows, i),
            json_pack("{si ss sb sb}", "setting", (int)i + 1, "series", series_names[point->series],
                      "is_default", overview_is_default(source->overview, i), "frontier", point->frontier));
    }
    rows_csv(out, rows);
}

static void write_grid(GString *out, const struct notebook_source *source)
{
    json_auto_t *rows = json_array();
    for (guint i = 0; i < source->overview->points->len; i++) {
        if (overview_point(source->overview, i)->series != SERIES_GRID)
            continue;
        json_t *row = sweep_varied_values(source->overview->grid, json_array_size(rows));
        json_object_update_new(row, suite_mean_row(source->suite, i));
        json_array_append_new(rows, row);
    }
    rows_csv(out, rows);
}

const struct notebook_table suite_notebook_tables[] = {
    {"studies.csv", write_studies},
    {"results.csv", write_results},
    {"means.csv", write_means},
    {"mean-grid.csv", write_grid},
    {0},
};
