#include "notebooks-export/suite/tuning.h"

#include "notebooks-export/suite/text.h"
#include "sim/study/result_setting.h"

static json_t *spec_of(const struct suite_tuning *tuning, uint32_t candidate)
{
    /* A folder that was given as a --policy may be gone when this is read. */
    struct setting setting = tuning->candidates->at[candidate];
    setting.named = NULL;
    g_autofree char *spec = setting_spec(&setting);
    return json_text(spec);
}

static const char *goal_word(const struct tune_options *options)
{
    return options->goal == GOAL_SIZE ? "size" : "speed";
}

json_t *suite_tuning_json(const struct suite_tuning *tuning, const struct tune_options *options)
{
    g_autoptr(Suite) outcome = suite_tuning_outcome(tuning);
    json_t *result = suite_header(outcome, "tune"), *rows = json_array(), *left_out = json_array();
    for (guint study = 0; study < outcome->studies->len; study++) {
        json_t *row = suite_row(outcome, study, 0), *other = suite_row(outcome, study, 1);
        json_object_set_new(row, "policy", spec_of(tuning, tuning->chosen));
        json_object_set_new(other, "policy", spec_of(tuning, tuning->chosen_without[study]));
        json_array_append_new(rows, row);
        json_array_append_new(left_out, other);
    }
    json_object_update_new(
        result, json_pack("{ss si ss so so si so so so so}", "format", SUITE_TUNING_FORMAT, "version",
                          SUITE_TUNING_VERSION, "goal", goal_word(options), "tolerance",
                          json_figure(options->tolerance), "max_bloat", json_figure(options->max_bloat),
                          "points", (int)tuning->candidates->len, "policy", spec_of(tuning, tuning->chosen),
                          "results", rows, "left_out", left_out, "means", suite_means(outcome)));
    return result;
}

void suite_tuning_text(GString *out, const struct suite_tuning *tuning, const struct tune_options *options,
                       const char *folder, struct display display)
{
    static const struct column columns[] = {{"study", "study", CELL_TEXT},
                                            {"size", "size", CELL_NUMBER},
                                            {"time", "time", CELL_NUMBER},
                                            {"other_size", "size, left out", CELL_NUMBER},
                                            {"other_time", "time, left out", CELL_NUMBER},
                                            {"same", "same flags", CELL_TEXT},
                                            {0}};
    g_autoptr(Suite) outcome = suite_tuning_outcome(tuning);
    json_auto_t *rows = json_array(), *spec = spec_of(tuning, tuning->chosen);
    for (guint study = 0; study < outcome->studies->len; study++) {
        json_t *row = json_pack("{so sb}", "study", json_text(outcome->short_names->pdata[study]), "same",
                                tuning->chosen_without[study] == tuning->chosen);
        const struct column *column = columns + 1;
        for (size_t setting = 0; setting < outcome->settings->len; setting++)
            for (enum measure measure = 0; measure < MEASURES; measure++)
                json_object_set_new(row, (column++)->key,
                                    change_cell(suite_change(outcome, study, setting, measure),
                                                outcome->errors[study][measure]));
        json_array_append_new(rows, row);
    }
    g_string_append_printf(out,
                           "The best of %u settings for the suite:\n  %s\n\n"
                           "\"Left out\" is a study under the flags that the others alone would choose. "
                           "Expect that of a new program.\n",
                           tuning->candidates->len, json_string_value(spec));
    table_text(out, columns, rows, display);
    suite_means_text(out, outcome, NULL, display);
    g_autofree char *shown = readable_name(folder, true);
    g_string_append_printf(out,
                           "\nNo build was measured. Beside each program's own -fprofile-sample-use:\n  "
                           "clang @%s/clang.flags ...\n"
                           "With LTO, also link with @%s/link.flags. To measure one program:\n  inlinesim "
                           "tune STUDY --policy %s --goal %s --builds 2 --run COMMAND --out DIR\n",
                           shown, shown, shown, goal_word(options));
}
