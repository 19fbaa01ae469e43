/* The inputs, the settings that were tried, and those that are recommended. */
#include "notebooks-export/report/data.h"

#include "notebooks-export/results/run.h"
#include "sim/open/warnings.h"

enum { MOST_CHANGES = 400 };

static json_t *point_or_null(uint32_t point)
{
    return point == NONE ? json_null() : json_integer(point);
}

static json_t *axis_json(const struct axis *axis)
{
    json_t *values = json_array();
    for (guint i = 0; i < axis->values->len; i++) {
        g_autofree char *text = param_format(axis->param, axis->values->at[i]);
        json_array_append_new(values, json_text(text));
    }
    return json_pack("{soso}", "key", json_text(axis->param->name), "values", values);
}

/* The functions that do not change, and those past the limit, are summed. */
static json_t *changes_json(const struct examined *examined, struct page_names *names)
{
    json_t *rows = json_array();
    struct function_shift rest = {0};
    for (guint i = 0; i < examined->changes->len; i++) {
        const struct function_shift *change = &examined->changes->at[i];
        if (i < MOST_CHANGES &&
            (change->bytes[0] != change->bytes[1] || change->calls[0] != change->calls[1])) {
            json_array_append_new(rows,
                                  json_pack("[i oooo]", page_function(names, change->function),
                                            json_figure(change->bytes[0]), json_figure(change->bytes[1]),
                                            json_figure(change->calls[0]), json_figure(change->calls[1])));
            continue;
        }
        for (int side = 0; side < 2; side++) {
            rest.bytes[side] += change->bytes[side];
            rest.calls[side] += change->calls[side];
        }
    }
    return json_pack("{sI so s[I ffff]}", "point", (json_int_t)examined->point, "functions", rows, "others",
                     (json_int_t)(examined->changes->len - json_array_size(rows)), rest.bytes[0],
                     rest.bytes[1], rest.calls[0], rest.calls[1]);
}

static json_t *warnings_json(const struct runner *runner)
{
    g_autoptr(GPtrArray) warnings = warnings_new();
    warn_of_inputs(warnings, runner->testbed, &runner->setting, 1);
    json_t *list = json_array();
    for (guint i = 0; i < warnings->len; i++)
        json_array_append_new(list, json_text(warnings->pdata[i]));
    return list;
}

static json_t *tuning_json(const struct report_source *source)
{
    const json_t *tuning = source->tuned.tuning;
    if (!tuning)
        return json_null();
    return json_pack("{so so sO sO sO s{sO? sO?}}", "folder", json_text(source->tuned_folder), "point",
                     point_or_null(source->tuned.result), "goal", json_object_get(tuning, "goal"), "result",
                     json_object_get(tuning, "result"), "builds", json_object_get(tuning, "builds"), "picks",
                     "size", advice_measured_pick(tuning, AIM_SIZE), "speed",
                     advice_measured_pick(tuning, AIM_SPEED));
}

static json_t *policies_json(void)
{
    json_t *list = json_array();
    for (size_t i = 0; policies[i]; i++)
        json_array_append_new(list, json_pack("[ss]", policies[i]->name, policies[i]->summary));
    return list;
}

void data_add_settings(json_t *data, const struct report_source *source, struct page_names *names)
{
    const struct findings *findings = source->findings;
    const struct overview *overview = findings->overview;
    const struct runner *runner = overview->runner;
    const struct error_bars bars = runner_error_bars(runner);
    json_t *examined = json_array();
    for (guint i = 0; i < findings->examined->len; i++)
        json_array_append_new(examined, changes_json(&findings->examined->at[i], names));
    json_object_set_new(data, "policies", policies_json());
    json_object_update_new(data, result_header(runner->testbed, "report"));
    json_object_update_new(data, json_pack("{so so sb so so}", "title", json_text(source->title), "arguments",
                                           json_text(source->arguments), "can_build", source->can_build,
                                           "warnings", warnings_json(runner), "tuning", tuning_json(source)));
    json_object_update_new(
        data,
        json_pack("{so s[oo] so sI s{so so} sf s{sf sf} so}", "points",
                  overview_point_rows(overview, source->recipes), "axes",
                  axis_json(sweep_axis(overview->grid, 0)), axis_json(sweep_axis(overview->grid, 1)), "bound",
                  overview_bound_rows(overview), "usual", (json_int_t)findings->usual, "picks", "size",
                  point_or_null(findings->picks[AIM_SIZE]), "speed",
                  point_or_null(findings->picks[AIM_SPEED]), "tolerance", SIZE_AIM_TOLERANCE, "change_errors",
                  "size", bars.size_change, "instructions", bars.instructions_change, "examined", examined));
}
