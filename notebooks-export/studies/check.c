#include "notebooks-export/studies/check.h"

#include "notebooks-export/results/run.h"

static json_t *source_rows(const GPtrArray *sources)
{
    json_t *rows = json_array();
    for (guint i = 0; i < sources->len; i++) {
        const struct source_file *source = sources->pdata[i];
        json_array_append_new(
            rows, json_pack("{so so}", "path", json_text(source->path), "share", json_figure(source->share)));
    }
    return rows;
}

json_t *check_json(const struct origin *origin, const struct source_changes *changes,
                   const StaleFunctionArray *functions, double most_stale)
{
    json_t *stale = functions ? json_array() : NULL;
    double unwatched = changes && !functions ? MIN(changes->most_unwatched + origin->unlisted, 1) : 0;
    double share = changes && !functions ? MIN(changes->most_stale + unwatched, 1) : 0;
    for (guint i = 0; functions && i < functions->len; i++) {
        const struct stale_function *function = &functions->at[i];
        share += function->share;
        json_array_append_new(stale, json_pack("{so so ss}", "name", json_text(function->name), "share",
                                               json_figure(function->share), "cause",
                                               function->gone ? "gone" : "changed"));
    }
    return json_pack("{si ss sb so so sb si so? so? so?}", "schema", RESULT_SCHEMA, "kind", "check", "fits",
                     share <= most_stale, "stale_share", json_figure(share), "unwatched_share",
                     json_figure(unwatched), "exact", functions || origin->without_profile, "sources",
                     (int)origin->sources->len, "changed_sources",
                     changes ? source_rows(changes->changed) : NULL, "unwatched_sources",
                     changes ? source_rows(changes->unwatched) : NULL, "stale_functions", stale);
}

static void append_rows(GString *out, const struct column *columns, const json_t *all, unsigned rows,
                        struct display display)
{
    json_auto_t *shown = json_array();
    for (size_t i = 0; i < MIN(json_array_size(all), rows); i++)
        json_array_append(shown, json_array_get(all, i));
    if (json_array_size(shown))
        table_text(g_string_append_c(out, '\n'), columns, shown, display);
}

void check_text(GString *out, const json_t *result, unsigned rows, struct display display)
{
    static const struct column file_columns[] = {
        {"share", "at most", CELL_SHARE}, {"path", "source", CELL_TEXT}, {0}};
    static const struct column unwatched_columns[] = {
        {"share", "at most", CELL_SHARE}, {"path", "generated source", CELL_TEXT}, {0}};
    static const struct column function_columns[] = {
        {"share", "samples", CELL_SHARE}, {"cause", "", CELL_TEXT}, {"name", "function", CELL_NAME}, {0}};
    const json_t *files = json_object_get(result, "changed_sources"),
                 *functions = json_object_get(result, "stale_functions");
    double percent = 100 * number_in(result, "stale_share");
    double unwatched = 100 * number_in(result, "unwatched_share");
    /* Without a binary, the stale share is only an upper bound. */
    const char *verdict =
        json_is_array(functions) ? "The result no longer fits.\n" : "The result may no longer fit.\n";
    g_string_append(out, flag_in(result, "fits") ? "The result still fits.\n" : verdict);
    if (flag_in(result, "exact") && !json_is_array(functions))
        g_string_append(out, "It uses no profile, so nothing in it can go stale.\n");
    if (json_is_array(files))
        g_string_append_printf(out, "%zu of its %.0f sources changed.\n", json_array_size(files),
                               number_in(result, "sources"));
    if (unwatched > 0)
        g_string_append_printf(
            out,
            "Up to %.1f%% of the samples count as stale, as they are in code that cannot be "
            "watched, such as generated sources.\n",
            unwatched);
    if (json_is_array(functions))
        g_string_append_printf(out, "%.1f%% of the samples are stale, in %zu functions.\n", percent,
                               json_array_size(functions));
    else if (json_array_size(files) || unwatched > 0)
        g_string_append_printf(
            out, "At most %.1f%% of the samples are stale; --binary, with a new build, says how many.\n",
            percent);
    if (json_is_array(functions))
        append_rows(out, function_columns, functions, rows, display);
    else
        append_rows(out, file_columns, files, rows, display);
    if (unwatched > 0)
        append_rows(out, unwatched_columns, json_object_get(result, "unwatched_sources"), rows, display);
}
