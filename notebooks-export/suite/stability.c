#include "notebooks-export/suite/stability.h"

#include "notebooks-export/suite/text.h"

static void add_interval(json_t *row, const char *name, struct interval interval)
{
    g_autofree char *low = g_strconcat(name, "_from", NULL), *high = g_strconcat(name, "_to", NULL);
    json_object_set_new(row, low, json_figure(interval.low));
    json_object_set_new(row, high, json_figure(interval.high));
}

static json_t *study_rows(const struct suite_stability *stability, double confidence)
{
    static const char *const keys[] = {"inlined", "text_bytes", "speedup"};
    json_t *rows = suite_rows(stability->suite);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            add_interval(row, keys[k],
                         stability_interval(stability->cells[i], figure_named(keys[k]), confidence / 100));
        json_object_set_new(row, "steady", json_integer(stability->cells[i]->steady));
        json_object_set_new(row, "flips", json_integer(stability->flipping[i]));
    }
    return rows;
}

static json_t *mean_rows(const struct suite_stability *stability, double confidence)
{
    json_t *rows = suite_means(stability->suite);
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (enum measure measure = 0; measure < MEASURES; measure++)
            add_interval(json_array_get(rows, i), measure_words[measure],
                         suite_stability_interval(stability, i, measure, confidence / 100));
    return rows;
}

json_t *suite_stability_json(const struct suite_stability *stability, double confidence)
{
    json_t *result = suite_header(stability->suite, "stability");
    json_object_update_new(
        result, json_pack("{sI so so so}", "resamples", (json_int_t)stability->cells[0]->resamples,
                          "confidence", json_figure(confidence / 100), "results",
                          study_rows(stability, confidence), "means", mean_rows(stability, confidence)));
    return result;
}

void suite_stability_text(GString *out, const struct suite_stability *stability, double confidence,
                          struct display display)
{
    static const struct column study_columns[] = {{"study", "study", CELL_TEXT},
                                                  {"policy", "policy", CELL_TEXT},
                                                  {"text_bytes", ".text", CELL_COUNT},
                                                  {"text_bytes_from", "from", CELL_COUNT},
                                                  {"text_bytes_to", "to", CELL_COUNT},
                                                  {"speedup", "speed-up", CELL_RATIO},
                                                  {"speedup_from", "from", CELL_RATIO},
                                                  {"speedup_to", "to", CELL_RATIO},
                                                  {"steady", "steady", CELL_COUNT},
                                                  {"flips", "flips", CELL_COUNT},
                                                  {0}};
    static const struct column mean_columns[] = {
        {"policy", "policy", CELL_TEXT},      {"size_change", "size", CELL_CHANGE},
        {"size_from", "from", CELL_CHANGE},   {"size_to", "to", CELL_CHANGE},
        {"time_change", "time", CELL_CHANGE}, {"time_from", "from", CELL_CHANGE},
        {"time_to", "to", CELL_CHANGE},       {0}};
    json_auto_t *rows = study_rows(stability, confidence), *means = mean_rows(stability, confidence);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_set_new(
            json_array_get(rows, i), "study",
            json_text(stability->suite->short_names->pdata[i / stability->suite->settings->len]));
    g_string_append_printf(out,
                           "%g%% intervals over %u resamples. They cover the chance of sampling, and not the "
                           "error of the estimates.\n",
                           confidence, stability->cells[0]->resamples);
    table_text(out, study_columns, rows, display);
    g_string_append(out, "\nThe same for the geometric means:\n");
    table_text(out, mean_columns, means, display);
    suite_means_text(out, stability->suite, NULL, display);
}
