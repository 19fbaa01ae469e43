#include "notebooks-export/layout/layout.h"
#include "notebooks-export/results/run.h"

#include <math.h>

const char *const layout_row_keys[] = {"functions", "clusters", "paths", NULL};

/* Counts are estimates, whose last digits are the noise of rounded probabilities. */
static json_t *count_figure(double count)
{
    return json_figure(round(count * 1000) / 1000);
}

static void add_figures(json_t *object, const struct layout_figures *of)
{
    json_object_update_new(
        object,
        json_pack("{so so so so so so so so so so}", "bytes", json_figure(of->bytes), "hot_bytes",
                  json_figure(of->hot_bytes), "cold_bytes", json_figure(of->cold_bytes), "cloned_bytes",
                  json_figure(of->cloned_bytes), "order_growth", json_figure(of->order_growth),
                  "cloning_growth", json_figure(of->cloning_growth), "inlining_growth",
                  json_figure(round(of->inlining_growth)), "taken", count_figure(of->taken), "order_saves",
                  count_figure(of->order_saves), "cloning_saves", count_figure(of->cloning_saves)));
}

static json_t *function_object(const char *name, const char *module, const struct sections_entry *entry)
{
    json_t *aliases = json_array();
    for (char **alias = entry->names; *alias; alias++)
        if (**alias && !g_str_equal(*alias, name))
            json_array_append_new(aliases, json_text(*alias));
    return json_pack("{so so so sI sI sI}", "name", json_text(name), "aliases", aliases, "module",
                     json_text_or_null(module), "line", (json_int_t)entry->line, "clusters",
                     (json_int_t)entry->clusters->len, "paths", (json_int_t)entry->paths->len);
}

/* Appends an object for each of the rows to the report's list, and gives the index of the first. */
static size_t add_rows(json_t *list, const json_t *function, const struct sections_entry *entry,
                       const SectionsRowArray *rows)
{
    size_t first = json_array_size(list);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (uint32_t r = 0; r < rows->len; r++) {
        sections_append_row(g_string_truncate(ids, 0), entry, sections_row(rows, r));
        json_array_append_new(list, json_pack("{sO sO sI ss}", "function", json_object_get(function, "name"),
                                              "module", json_object_get(function, "module"), "line",
                                              (json_int_t)sections_row(rows, r)->line, "blocks", ids->str));
    }
    return first;
}

static void add_function(json_t *report, const struct layout_account *account,
                         const struct layout_function *row)
{
    const struct map_function *function = map_function(account->map, row->function);
    json_t *object =
        function_object(function->name, function->module ? function->module : function->file, row->entry);
    add_figures(object, &row->figures);
    json_array_append_new(json_object_get(report, "functions"), object);

    json_t *clusters = json_object_get(report, "clusters"), *paths = json_object_get(report, "paths");
    size_t first = add_rows(clusters, object, row->entry, row->entry->clusters);
    for (uint32_t c = 0; c < row->clusters.count; c++) {
        const struct layout_cluster *cluster = &account->clusters->at[row->clusters.first + c];
        json_object_update_new(json_array_get(clusters, first + c),
                               json_pack("{so so}", "bytes", json_figure(cluster->bytes), "saves",
                                         count_figure(cluster->saves)));
    }
    first = add_rows(paths, object, row->entry, row->entry->paths);
    for (uint32_t p = 0; p < row->paths.count; p++) {
        const struct layout_path *path = &account->paths->at[row->paths.first + p];
        json_object_update_new(json_array_get(paths, first + p),
                               json_pack("{sb so so so so}", "cloned", path->fault == PATH_CLONED,
                                         "cloned_bytes", json_figure(path->cloned_bytes), "growth",
                                         json_figure(path->growth), "count", count_figure(path->count),
                                         "saves", count_figure(path->saves)));
    }
}

/* Without a binary there is only what the profile says. */
static void add_entry(json_t *report, const struct sections_entry *entry)
{
    json_t *object = function_object(entry->names[0] ? entry->names[0] : "", entry->module, entry);
    json_array_append_new(json_object_get(report, "functions"), object);
    add_rows(json_object_get(report, "clusters"), object, entry, entry->clusters);
    add_rows(json_object_get(report, "paths"), object, entry, entry->paths);
}

static json_t *summary_object(const json_t *report, const struct layout_account *account)
{
    json_t *summary = json_object();
    for (const char *const *key = layout_row_keys; *key; key++)
        json_object_set_new(summary, *key,
                            json_integer((json_int_t)json_array_size(json_object_get(report, *key))));
    json_object_set_new(summary, "warnings", json_integer((json_int_t)account->profile->warning_count));
    if (!account->map)
        return summary;
    const struct layout_figures *total = &account->total;
    json_object_set_new(summary, "text_bytes", json_figure((double)account->map->text_bytes));
    add_figures(summary, total);
    json_object_update_new(
        summary, json_pack("{so so so so}", "baseline_bytes", json_figure(round(account->baseline_bytes)),
                           "inlining_bloat", json_figure(total->inlining_growth / account->baseline_bytes),
                           "order_bloat", json_figure(total->order_growth / account->baseline_bytes),
                           "cloning_bloat", json_figure(total->cloning_growth / account->baseline_bytes)));
    return summary;
}

json_t *layout_json(const struct layout_account *account)
{
    const struct sections_profile *profile = account->profile;
    const char *unit = NULL;
    if (!isnan(account->total.taken))
        unit = account->map->profiled ? "profile" : "call";
    json_t *report =
        json_pack("{si ss s{so si so so} sn s[] s[] s[] s[]}", "schema", RESULT_SCHEMA, "kind", "layout",
                  "inputs", "sections", json_text(profile->path), "version", (int)profile->version, "program",
                  json_text_or_null(account->map ? account->map->path : NULL), "counts",
                  json_text_or_null(unit), "summary", "functions", "clusters", "paths", "warnings");
    for (uint32_t f = 0; account->map && f < account->functions->len; f++)
        add_function(report, account, layout_function(account, f));
    for (uint32_t e = 0; !account->map && e < profile->entries->len; e++)
        add_entry(report, sections_entry(profile, e));
    for (uint32_t w = 0; w < profile->warnings->len; w++) {
        const struct sections_warning *warning = &profile->warnings->at[w];
        json_array_append_new(json_object_get(report, "warnings"),
                              json_pack("{sI ss so}", "line", (json_int_t)warning->line, "kind",
                                        warning->kind, "message", json_text(warning->message)));
    }
    json_object_set_new(report, "summary", summary_object(report, account));
    return report;
}
