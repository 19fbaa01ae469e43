#include "notebooks-export/suite/text.h"

json_t *change_cell(double change, double error)
{
    return json_sprintf("%s%+.1f%%", change_is_unclear(change, error) ? "~ " : "",
                        change_is_tie(change) ? 0 : change * 100);
}

void suite_rows_text(GString *out, const struct suite *suite, const bool *shown, struct display display)
{
    static const struct column columns[] = {
        {"name", "study", CELL_TEXT},        {"policy", "policy", CELL_TEXT},
        {"inlined", "inlined", CELL_COUNT},  {"text_bytes", ".text", CELL_COUNT},
        {"speedup", "speed-up", CELL_RATIO}, {"size", "size", CELL_NUMBER},
        {"time", "time", CELL_NUMBER},       {0}};
    json_auto_t *rows = json_array();
    for (size_t study = 0; study < suite->studies->len; study++) {
        for (size_t setting = 0; setting < suite->settings->len; setting++) {
            if ((shown && !shown[setting]) || isnan(suite_change(suite, study, setting, MEASURE_SIZE)))
                continue;
            json_t *row = suite_row(suite, study, setting);
            json_object_set_new(row, "name", json_text(suite->short_names->pdata[study]));
            for (enum measure measure = 0; measure < MEASURES; measure++)
                json_object_set_new(
                    row, measure_words[measure],
                    change_cell(suite_change(suite, study, setting, measure), suite->errors[study][measure]));
            json_array_append_new(rows, row);
        }
    }
    table_text(out, columns, rows, display);
}

static json_t *score_rows(const struct suite *suite, const bool *shown, enum measure measure)
{
    json_t *rows = json_array();
    for (size_t setting = suite->against_first ? 1 : 0; setting < suite->settings->len; setting++) {
        const struct suite_score score = suite_score(suite, setting, measure, NONE);
        if ((shown && !shown[setting]) || isnan(score.mean))
            continue;
        json_array_append_new(
            rows,
            json_pack(
                "{so so so so si si si}", "policy", json_text(suite->settings->pdata[setting]), "mean",
                change_cell(score.mean, score.error), "worst",
                change_cell(score.worst, suite->errors[score.worst_study][measure]), "study",
                json_text(change_is_tie(score.worst) ? "" : suite->short_names->pdata[score.worst_study]),
                "wins", (int)score.wins, "losses", (int)score.losses, "unclear", (int)score.unclear));
    }
    return rows;
}

void suite_means_text(GString *out, const struct suite *suite, const bool *shown, struct display display)
{
    static const char *const titles[] = {[MEASURE_SIZE] = "Size of .text", [MEASURE_TIME] = "Time"};
    static const struct column columns[] = {{"policy", "policy", CELL_TEXT},
                                            {"mean", "geomean", CELL_NUMBER},
                                            {"wins", "wins", CELL_COUNT},
                                            {"losses", "losses", CELL_COUNT},
                                            {"unclear", "within error", CELL_COUNT},
                                            {"worst", "worst", CELL_NUMBER},
                                            {"study", "in", CELL_TEXT},
                                            {0}};
    g_autofree char *reference = readable_name(suite_reference(suite), true);
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        json_auto_t *rows = score_rows(suite, shown, measure);
        g_string_append_printf(out, "\n%s against %s, over %u %s:\n", titles[measure], reference,
                               suite->studies->len, suite->studies->len == 1 ? "study" : "studies");
        table_text(out, columns, rows, display);
    }
    g_string_append(out,
                    "\nAll are estimates, and less is better. \"~\" marks a change within the model's error, "
                    "which real\nbuilds may reverse; \"within error\" counts such wins and losses.\n");
}
