#include "notebooks-export/report/overview_rows.h"

#include "notebooks-export/results/run.h"
#include "sim/bound/bound.h"

json_t *survey_point_rows(const struct survey *survey, const struct recipe *recipes)
{
    static const char *const series[] = {
        [SERIES_COMPARED] = "compared", [SERIES_GRID] = "grid", [SERIES_BUDGET] = "budget"};
    json_t *rows = json_array();
    for (guint i = 0; i < survey->points->len; i++) {
        const struct survey_point *point = survey_point(survey, i);
        g_autofree char *spec = setting_spec(&point->setting);
        json_t *row =
            json_pack("{so ss sb sb so ss}", "policy", json_text(spec), "series", series[point->series],
                      "is_default", survey_is_default(&point->setting), "frontier", point->frontier, "flags",
                      json_text(recipes[i].text), "advice", recipes[i].advice);
        json_object_update_new(row, result_figures(&survey->totals[i]));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *survey_bound_rows(const struct survey *survey)
{
    json_t *rows = json_array();
    for (guint i = 0; i < survey->bound->len; i++) {
        const struct bound_point *point = &ELEMENTS(survey->bound, struct bound_point)[i];
        json_array_append_new(rows, json_pack("{soso}", "ir_growth", json_figure(point->ir_growth),
                                              "calls_removed", json_figure(point->calls)));
    }
    return rows;
}

json_t *json_location(uint64_t location)
{
    return location_discriminator(location)
               ? json_sprintf("%u.%u", location_offset(location), location_discriminator(location))
               : json_sprintf("%u", location_offset(location));
}
