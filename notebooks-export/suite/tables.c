#include "notebooks-export/suite/tables.h"

const char *const measure_words[MEASURES] = {[MEASURE_SIZE] = "size", [MEASURE_TIME] = "time"};

/* Takes ownership of the value. */
static void set_field(json_t *row, enum measure measure, const char *name, json_t *value)
{
    g_autofree char *key = g_strconcat(measure_words[measure], "_", name, NULL);
    json_object_set_new(row, key, value);
}

static void set_change(json_t *row, enum measure measure, double change, double error)
{
    set_field(row, measure, "change", json_figure(change));
    set_field(row, measure, "within_error", json_boolean(fabs(change) <= error));
}

json_t *suite_row(const struct suite *suite, size_t study, size_t setting)
{
    json_t *row = json_pack("{so so}", "study", json_text(suite->studies->pdata[study]), "policy",
                            json_text(suite->settings->pdata[setting]));
    json_object_update_new(row, result_summary(suite_totals(suite, study, setting)));
    for (enum measure measure = 0; measure < MEASURES; measure++)
        set_change(row, measure, suite_change(suite, study, setting, measure), suite->errors[study][measure]);
    return row;
}

json_t *suite_mean_row(const struct suite *suite, size_t setting)
{
    json_t *row = json_pack("{so}", "policy", json_text(suite->settings->pdata[setting]));
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        const struct suite_score score = suite_score(suite, setting, measure, NONE);
        set_change(row, measure, score.mean, score.error);
        set_field(row, measure, "error", json_figure(score.error));
        set_field(row, measure, "worst", json_figure(score.worst));
        set_field(row, measure, "worst_study", json_text(suite->studies->pdata[score.worst_study]));
        set_field(row, measure, "wins", json_integer(score.wins));
        set_field(row, measure, "losses", json_integer(score.losses));
        set_field(row, measure, "unclear", json_integer(score.unclear));
    }
    return row;
}

json_t *suite_rows(const struct suite *suite)
{
    json_t *rows = json_array();
    for (size_t study = 0; study < suite->studies->len; study++)
        for (size_t setting = 0; setting < suite->settings->len; setting++)
            if (!isnan(suite_totals(suite, study, setting)->text_bytes))
                json_array_append_new(rows, suite_row(suite, study, setting));
    return rows;
}

/* A setting that has not run on every study is left out, as its mean would be mistaken for one over all. */
json_t *suite_means(const struct suite *suite)
{
    json_t *rows = json_array();
    for (size_t setting = 0; setting < suite->settings->len; setting++)
        if (!isnan(suite_score(suite, setting, MEASURE_SIZE, NONE).mean))
            json_array_append_new(rows, suite_mean_row(suite, setting));
    return rows;
}

json_t *suite_studies(const struct suite *suite)
{
    json_t *studies = json_array();
    for (guint i = 0; i < suite->studies->len; i++) {
        json_t *study = json_pack("{so so}", "study", json_text(suite->studies->pdata[i]), "name",
                                  json_text(suite->short_names->pdata[i]));
        for (enum measure measure = 0; measure < MEASURES; measure++)
            set_field(study, measure, "error", json_figure(suite->errors[i][measure]));
        json_array_append_new(studies, study);
    }
    return studies;
}

json_t *suite_header(const struct suite *suite, const char *kind)
{
    return json_pack("{si ss so so}", "schema", RESULT_SCHEMA, "kind", kind, "reference",
                     json_text(suite_reference(suite)), "studies", suite_studies(suite));
}

void rows_csv(GString *out, const json_t *rows)
{
    g_autoptr(ColumnArray) columns = array_new(ColumnArray);
    const char *key = NULL;
    json_t *value = NULL, *first = json_array_get(rows, 0);
    json_object_foreach (first, key, value)
        if (!json_is_object(value) && !json_is_array(value))
            array_push(columns, (struct column){.key = key});
    if (columns->len)
        table_csv(out, array_terminated(columns), rows);
}
