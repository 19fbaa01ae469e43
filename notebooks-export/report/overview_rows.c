#include "notebooks-export/report/overview_rows.h"

#include "notebooks-export/results/run.h"
#include "sim/bound/bound.h"

json_t *overview_point_rows(const struct overview *overview, const struct recipe *recipes)
{
    json_t *rows = json_array();
    for (guint i = 0; i < overview->points->len; i++) {
        const struct overview_point *point = overview_point(overview, i);
        g_autofree char *spec = setting_spec(&point->setting);
        json_t *row =
            json_pack("{so ss sb sb so so}", "policy", json_text(spec), "series", series_names[point->series],
                      "is_default", overview_is_default(overview, i), "frontier", point->frontier, "flags",
                      json_text(recipes[i].text), "advice", json_text(recipes[i].advice));
        json_object_set_new(row, "can_confirm", json_boolean(recipes[i].can_confirm));
        json_object_update_new(row, result_figures(&overview->totals[i]));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *overview_bound_rows(const struct overview *overview)
{
    json_t *rows = json_array();
    for (guint i = 0; i < overview->bound->len; i++) {
        const struct bound_point *point = &overview->bound->at[i];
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
