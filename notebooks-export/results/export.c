#include "notebooks-export/results/export.h"

#include "notebooks-export/builds/build_files.h"

void export_departures_csv(GString *out, const struct export *export)
{
    static const char *const kinds[] = {
        [DEPARTURE_MISSED] = "missed", [DEPARTURE_EXTRA] = "extra", [DEPARTURE_PROMOTION] = "promotion"};
    static const struct column columns[] = {{.key = "kind"},
                                            {.key = "caller"},
                                            {.key = "callee"},
                                            {.key = "context"},
                                            {.key = "count"},
                                            {.key = "cause"},
                                            {0}};

    table_csv_header(out, columns);
    for (guint i = 0; i < export->departures->len; i++) {
        const struct departure *each = &export->departures->at[i];
        json_auto_t *row =
            json_pack("{ss so so so so ss}", "kind", kinds[each->kind], "caller", json_text(each->caller),
                      "callee", json_text(each->callee), "context", json_text(each->context), "count",
                      json_figure(each->count), "cause", each->cause);
        table_csv_row(out, columns, row);
    }
}

void export_describe_run(GString *out, const struct runner *runner)
{
    result_describe_inputs(out, runner->testbed);
    g_string_append_printf(out, "Estimated against LLVM's default: .text %+.1f%%, speed-up %.3f.\n",
                           runner->totals.bloat_vs_default * 100, runner->totals.speedup_vs_default);
}

void export_describe(GString *out, const struct export *export, const struct study *study, const char *folder)
{
    g_autofree char *shown = readable_name(folder, true);
    if (export->rival == RIVAL_NO_PROFILE)
        g_string_append(out, "This is your own build, so the folder's files add no profile to it.\n");
    else if (export->rival)
        g_string_append_printf(out,
                               "The folder's files add the profile, and put -%s in place of your own -O.\n",
                               rival_names[export->rival]);
    else if (export->profile)
        g_string_append_printf(out, "The plan's %zu inlinings are marked in %s/plan.prof.\n", export->planned,
                               shown);
    else
        g_string_append_printf(out, "This is LLVM's own policy, so %s.\n",
                               export->calls ? "the profile stays as it is" : "the flags suffice");
    size_t compile = export->replays[AT_COMPILE].lines, link = export->replays[AT_LINK].lines;
    if (export->rust && compile)
        g_string_append_printf(out, "A replay file there vetoes %zu calls.\n", compile);
    else if (compile || link)
        g_string_append_printf(
            out, "Replay files there veto %zu calls when compiling, and %zu at the link.\n", compile, link);
    if (export->levels.changed)
        g_string_append_printf(out, "Functions that the flags give another level: %zu.\n",
                               export->levels.changed);
    if (export->departures->len)
        g_string_append_printf(
            out,
            "Cannot be forced: %zu inlinings missed, %zu extra, %zu bare promotions; see %s/unforced.csv.\n",
            export->missed, export->extra, export->departures->len - export->missed - export->extra, shown);
    build_files_describe(out, study, export->rust, folder);
    if (export->rust || study_recorded_build(study)) /* Those builds need more than clang.flags holds. */
        return;
    g_string_append_printf(
        out,
        "Or with these in place of your -fprofile-sample-use:\n  clang @%s/clang.flags ...\n"
        "With LTO, also link with @%s/link.flags.\n",
        shown, shown);
}
