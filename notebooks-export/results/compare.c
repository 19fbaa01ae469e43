#include "notebooks-export/results/compare.h"

#include "notebooks-export/workloads.h"
#include "sim/bound/bound.h"

#include <string.h>

void compare_text(GString *out, const struct testbed *testbed, const json_t *rows, struct display display)
{
    static const struct column columns[] = {
        {"policy", "policy", CELL_TEXT},         {"inlined", "inlined", CELL_COUNT},
        {"ir_growth", "IR", CELL_CHANGE},        {"calls_removed", "removed", CELL_COUNT},
        {"bound_share", "of bound", CELL_SHARE}, {"calls", "calls left", CELL_COUNT},
        {"text_bytes", ".text", CELL_COUNT},     {"bloat", "bloat", CELL_CHANGE},
        {"speedup", "speed-up", CELL_RATIO},     {0}};
    result_describe_inputs(out, testbed);
    g_string_append_c(out, '\n');
    table_text(out, columns, rows, display);
    g_string_append(out, "\ninlined, IR, removed: by the policy itself. Calls are counted in samples.\n"
                         "of bound: removed, over the most that any policy could remove at that IR size.\n"
                         "The rest are estimates for the whole build, against one without a profile.\n");
    if (testbed->build.lto != LTO_NONE && !testbed->graph->link_only)
        g_string_append(out, "For LLVM's own loaders, IR and removed cover the compile step alone; inlined "
                             "has the link too.\n");
    workloads_text(out, "The estimated change of time on each workload, from LLVM's default:", rows, "policy",
                   "time_change", display);
}

void compare_csv(GString *out, json_t *rows, const json_t *scores, const char *study)
{
    g_autoptr(ColumnArray) columns = array_new(ColumnArray);
    array_push(columns, (struct column){.key = "policy"});
    result_figure_columns(columns);
    static const struct column bound[] = {{.key = "bound"}, {.key = "bound_share"}};
    array_append(columns, bound, G_N_ELEMENTS(bound));
    static const struct column scored[] = {{.key = "scored_calls_removed"},
                                           {.key = "scored_share"},
                                           {.key = "scored_replanned"},
                                           {.key = "scored_retained"}};
    if (scores)
        array_append(columns, scored, G_N_ELEMENTS(scored));
    for (size_t i = 0; i < json_array_size(scores); i++)
        for (size_t c = 0; c < G_N_ELEMENTS(scored); c++)
            json_object_set(json_array_get(rows, i), scored[c].key,
                            json_object_get(json_array_get(scores, i), scored[c].key + strlen("scored_")));
    if (study)
        array_push(columns, (struct column){.key = "study"});
    for (size_t i = 0; study && i < json_array_size(rows); i++)
        json_object_set_new(json_array_get(rows, i), "study", json_text(study));
    workloads_add_columns(columns, rows);
    table_csv(out, array_terminated(columns), rows);
}

/* A setting may change the call graph, so each is compared with the bound for its own graph. */
json_t *compare_rows(struct testbed *testbed, const struct setting *settings, const struct totals *totals,
                     size_t count, const json_t *scores)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    g_autoptr(BoundPointArray) curve = NULL;
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct graph *before = i ? runner_graph(runner) : NULL;
        runner_start(runner, &settings[i]);
        if (runner_graph(runner) != before) {
            g_clear_pointer(&curve, array_unref);
            curve = bound_curve_of(runner);
        }
        g_autofree char *spec = setting_spec(&settings[i]);
        json_t *row = json_pack("{so}", "policy", json_text(spec));
        json_object_update_new(row, result_summary(&totals[i]));
        json_object_set_new(row, "bound", json_figure(bound_at(curve, totals[i].ir_growth)));
        json_object_set_new(row, "bound_share",
                            json_figure(bound_share(curve, totals[i].ir_growth, totals[i].calls_removed)));
        if (scores)
            json_object_set(row, "scored", json_array_get(scores, i));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *score_json(const struct runner *planned, const char *path, const struct score *score)
{
    g_autofree char *spec = setting_spec(&planned->setting);
    return json_pack("{so so so so so so so so so}", "policy", json_text(spec), "profile", json_text(path),
                     "planned_share", json_figure(score->planned_share), "calls", json_figure(score->calls),
                     "calls_removed", json_figure(score->calls_removed), "share",
                     json_figure(score->calls_removed / score->calls), "replanned",
                     json_figure(score->replanned), "replanned_ir_growth",
                     json_figure(score->replanned_ir_growth), "retained",
                     json_figure(score->calls_removed / score->replanned));
}

void scores_text(GString *out, const json_t *rows, struct display display)
{
    static const struct column columns[] = {{"policy", "policy", CELL_TEXT},
                                            {"planned_share", "own share", CELL_SHARE},
                                            {"share", "share", CELL_SHARE},
                                            {"calls_removed", "removed", CELL_COUNT},
                                            {"replanned", "if planned there", CELL_COUNT},
                                            {"retained", "retained", CELL_SHARE},
                                            {0}};
    g_autofree char *path =
        readable_name(json_string_value(json_object_get(json_array_get(rows, 0), "profile")), true);
    g_string_append_printf(out, "\nScored on %s, before the clean-up:\n", path);
    table_text(out, columns, rows, display);
    g_string_append(out, "\nshare: of that profile's calls; own share: of those in the one planned on.\n");
}
