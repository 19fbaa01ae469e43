#include "notebooks-export/results/tune.h"

#include "sim/export/flags.h"

static json_t *changes(double log_size, double log_cost)
{
    return json_pack("{so so}", "size_change", json_figure(expm1(log_size)), "cost_change",
                     json_figure(expm1(log_cost)));
}

static json_t *measurement(const struct candidate_build *candidate, const struct candidate_build *usual)
{
    if (candidate->state != TRIAL_MEASURED)
        return json_null();
    const double *own = candidate->measured, *unit = usual->measured;
    json_t *object = changes(log(own[BY_SIZE] / unit[BY_SIZE]), log(own[BY_COST] / unit[BY_COST]));
    json_object_update_new(
        object, json_pack("{so so}", "size", json_figure(own[BY_SIZE]), "cost", json_figure(own[BY_COST])));
    return object;
}

static json_t *describe(const struct tuner *tuner, uint32_t index, uint32_t winner)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    g_autofree char *spec = setting_spec(&candidate->setting);
    return json_pack("{so sb sb sb sb so so so so}", "policy", json_text(spec), "default",
                     index == TUNE_DEFAULT, "chosen", index == winner, "failed",
                     candidate->state == TRIAL_FAILED, "flags_only",
                     !setting_needs_profile(&candidate->setting), "predicted",
                     changes(candidate->estimated[BY_SIZE], candidate->estimated[BY_COST]), "corrected",
                     changes(candidate->beliefs[BY_SIZE].mean, candidate->beliefs[BY_COST].mean), "measured",
                     measurement(candidate, tuner_candidate(tuner, TUNE_DEFAULT)), "summary",
                     result_summary(&candidate->totals));
}

json_t *tune_json(const struct tuner *tuner, uint32_t winner, const struct totals *accurate)
{
    json_t *builds = json_array();
    for (guint i = 0; i < tuner->builds->len; i++)
        json_array_append_new(builds, describe(tuner, ELEMENTS(tuner->builds, uint32_t)[i], winner));
    double bytes = tuner_candidate(tuner, winner)->totals.text_bytes;
    json_t *object = result_header(tuner->testbed, "tune");
    json_object_update_new(object, json_pack("{ss sI so so so}", "goal",
                                             tuner->options.goal == GOAL_SIZE ? "size" : "speed", "simulated",
                                             (json_int_t)tuner->candidates->len, "result",
                                             describe(tuner, winner, winner), "accurate_size_change",
                                             json_figure(accurate ? (accurate->text_bytes / bytes) - 1 : NAN),
                                             "builds", builds));
    return object;
}

static json_t *text_row(const json_t *build)
{
    static const char *const kinds[] = {"predicted", "measured"};
    json_t *row = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *size = g_strconcat(kinds[i], "_size", NULL),
                        *cost = g_strconcat(kinds[i], "_cost", NULL);
        json_object_set(row, size, json_object_get(json_object_get(build, kinds[i]), "size_change"));
        json_object_set(row, cost, json_object_get(json_object_get(build, kinds[i]), "cost_change"));
    }
    const char *spec = json_string_value(json_object_get(build, "policy"));
    g_autofree char *name = spec_name(spec);
    const char *note = json_is_true(json_object_get(build, "failed")) ? "failed" : "";
    json_object_set_new(
        row, "policy",
        json_string(json_is_true(json_object_get(build, "default")) ? "LLVM's default" : name));
    json_object_set_new(row, "note",
                        json_string(json_is_true(json_object_get(build, "chosen")) ? "chosen" : note));
    return row;
}

static void write_builds(GString *out, const json_t *builds, struct display display)
{
    static const struct column columns[] = {{"policy", "build", CELL_TEXT},
                                            {"predicted_size", "size: predicted", CELL_CHANGE},
                                            {"measured_size", "measured", CELL_CHANGE},
                                            {"predicted_cost", "cost: predicted", CELL_CHANGE},
                                            {"measured_cost", "measured", CELL_CHANGE},
                                            {"note", "", CELL_TEXT},
                                            {0}};
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(builds); i++)
        json_array_append_new(rows, text_row(json_array_get(builds, i)));
    g_string_append_c(out, '\n');
    table_text(out, columns, rows, display);
}

static void write_changes(GString *out, const char *label, const json_t *object)
{
    g_string_append_printf(out, "  %s against LLVM's default: size %+.1f%%, cost %+.1f%%\n", label,
                           json_number_value(json_object_get(object, "size_change")) * 100,
                           json_number_value(json_object_get(object, "cost_change")) * 100);
}

void tune_text(GString *out, const json_t *result, struct display display)
{
    const json_t *winner = json_object_get(result, "result"), *builds = json_object_get(result, "builds");
    g_string_append_printf(out, "Goal: %s. Settings simulated: %.0f.\n",
                           json_string_value(json_object_get(result, "goal")),
                           json_number_value(json_object_get(result, "simulated")));
    if (json_array_size(builds))
        write_builds(out, builds, display);
    if (json_is_true(json_object_get(winner, "default"))) {
        g_string_append(out, "\nNothing beats LLVM's default, so that is the result.\n");
    } else {
        g_string_append_printf(out, "\nResult: %s\n", json_string_value(json_object_get(winner, "policy")));
        write_changes(out, "predicted", json_object_get(winner, "predicted"));
        if (json_array_size(builds))
            write_changes(out, "measured ", json_object_get(winner, "measured"));
    }
    if (!json_array_size(builds))
        g_string_append(out, "This rests on estimates alone; --confirm measures real builds.\n");
    const json_t *accurate = json_object_get(result, "accurate_size_change");
    if (json_is_number(accurate))
        g_string_append_printf(
            out,
            "profile-sample-accurate would change its size by an estimated %+.1f%%. It bets that\n"
            "unsampled code is cold, and is tried only with --allow-accurate.\n",
            json_number_value(accurate) * 100);
    g_string_append_c(out, '\n');
}
