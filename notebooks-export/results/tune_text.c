#include "notebooks-export/results/tune_text.h"

#include "callgraph/support/demangle.h"
#include "notebooks-export/workloads.h"

static bool is_judged_by(const json_t *result, const char *judge)
{
    return !g_strcmp0(text_in(result, "judge"), judge);
}

/* What "cost" is in this tune. */
static const char *cost_word(const json_t *result)
{
    if (is_judged_by(result, "confirm"))
        return "cost";
    return is_judged_by(result, "scaled-instructions") ? "scaled" : text_in(result, "cost");
}

static json_t *build_row(const json_t *build)
{
    const json_t *measured = json_object_get(build, "measured"), *time = json_object_get(measured, "time");
    json_t *row = json_is_object(measured) ? json_deep_copy(measured) : json_object();
    const char *note = flag_in(build, "failed") ? "failed" : "";
    json_object_update_new(row, json_pack("{sO sO ss sO?}", "number", json_object_get(build, "number"),
                                          "name", json_object_get(build, "name"), "note",
                                          flag_in(build, "chosen") ? "chosen" : note, "time",
                                          json_object_get(time, "median")));
    if (flag_in(time, "afresh"))
        json_object_set_new(row, "afresh", json_true());
    if (json_is_object(time))
        json_object_set_new(row, "interval",
                            json_sprintf("%+.1f to %+.1f%s", 100 * number_in(time, "low"),
                                         100 * number_in(time, "high"),
                                         flag_in(time, "afresh") ? " *" : "  "));
    return row;
}

static void write_builds(GString *out, const json_t *result, struct display display)
{
    bool confirmed = is_judged_by(result, "confirm"), scaled = is_judged_by(result, "scaled-instructions");
    const struct column all[] = {{"number", "", CELL_COUNT},
                                 {"name", "build", CELL_TEXT},
                                 {"size", confirmed ? "size" : ".text", CELL_COUNT},
                                 {"size_change", "change", CELL_CHANGE},
                                 {"file_bytes", "stripped", CELL_COUNT},
                                 {"time", "time", CELL_CHANGE},
                                 {"interval", "95% interval", CELL_TEXT},
                                 {"instructions_change", "instructions", CELL_CHANGE},
                                 {confirmed || scaled ? "cost_change" : "", cost_word(result), CELL_CHANGE},
                                 {"note", "", CELL_TEXT}};
    const json_t *builds = json_object_get(result, "builds");
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(builds); i++)
        json_array_append_new(rows, build_row(json_array_get(builds, i)));
    struct column shown[G_N_ELEMENTS(all) + 1] = {0};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++)
        if (table_has_values(rows, all[i].key))
            shown[count++] = all[i];
    g_string_append(out, "\nEach change is from LLVM's default with the profile.\n");
    table_text(out, shown, rows, display);
    if (table_has_values(rows, "afresh"))
        g_string_append(out, "* Timed again, afresh, after a first timing had picked it out.\n");
    if (scaled)
        g_string_append(
            out, "The workload could not be timed, so the judge is its instructions, scaled to time.\n");
    if (is_judged_by(result, "noisy-time"))
        g_string_append(out, "The workload is hard to time, so the judge is the top of each interval.\n");
}

static void write_changes(GString *out, const char *label, const json_t *changes, const char *cost)
{
    const json_t *time = json_object_get(changes, "time");
    g_string_append_printf(
        out, "  %s: size %+.1f%%, %s %+.1f%%\n", label, number_in(changes, "size_change") * 100, cost,
        100 * (json_is_object(time) ? number_in(time, "median") : number_in(changes, "cost_change")));
}

static void write_against_rivals(GString *out, const json_t *result)
{
    const json_t *builds = json_object_get(result, "builds");
    double size = number_in(json_object_get(json_object_get(result, "result"), "measured"), "size");
    for (size_t i = 0; i < json_array_size(builds); i++) {
        const json_t *build = json_array_get(builds, i);
        if (text_in(build, "rival") && !flag_in(build, "failed") && !flag_in(build, "chosen"))
            g_string_append_printf(out, "  against %s: size %+.1f%%\n", text_in(build, "name"),
                                   100 *
                                       ((size / number_in(json_object_get(build, "measured"), "size")) - 1));
    }
}

static void write_result(GString *out, const json_t *result, const char *folder)
{
    const json_t *winner = json_object_get(result, "result"), *measured = json_object_get(winner, "measured");
    bool picked = flag_in(result, "picked");
    if (flag_in(winner, "default") && !picked) {
        g_string_append(out, "\nNothing beats LLVM's default, so that is the result.\n");
        return;
    }
    if (text_in(winner, "rival") && !picked)
        g_string_append_printf(out, "\nNothing that the search found beats %s, so that is the result.",
                               text_in(winner, "name"));
    g_string_append_printf(out, "\nResult: %s", folder);
    if (json_is_object(measured))
        g_string_append_printf(out, ", which is build %.0f", number_in(winner, "number"));
    g_string_append_c(out, '\n');
    const json_t *by_call = json_object_get(winner, "by_call");
    if (number_in(by_call, "moves") > 0)
        g_string_append_printf(out, "  %.0f moves by call from %s\n", number_in(by_call, "moves"),
                               text_in(by_call, "from"));
    else if (!text_in(winner, "rival"))
        g_string_append_printf(out, "  %s\n", text_in(winner, "policy"));
    if (json_is_object(measured))
        write_changes(out, "against LLVM's default", measured, cost_word(result));
    else
        write_changes(out, "against LLVM's default, by estimate", json_object_get(winner, "predicted"),
                      cost_word(result));
    write_against_rivals(out, result);
}

static void write_frontier(GString *out, const json_t *result, struct display display)
{
    const struct column columns[] = {{"within", cost_word(result), CELL_CHANGE},
                                     {"build", "build", CELL_COUNT},
                                     {"size_change", "size", CELL_CHANGE},
                                     {0}};
    g_string_append(
        out,
        "\nThe smallest build within each limit; --pick N makes build N the result, with no new build:\n");
    table_text(out, columns, json_object_get(result, "frontier"), display);
}

static void write_near_misses(GString *out, const json_t *result)
{
    const json_t *misses = json_object_get(result, "near_misses");
    if (json_array_size(misses))
        g_string_append(out, "Near misses:\n");
    for (size_t i = 0; i < json_array_size(misses); i++) {
        const json_t *row = json_array_get(misses, i);
        g_string_append_printf(out, "  %s admits size %+.1f%%, %s %+.1f%%\n", text_in(row, "option"),
                               100 * number_in(row, "size_change"), cost_word(result),
                               100 * number_in(row, "cost_change"));
    }
}

static void write_workloads(GString *out, const json_t *result, struct display display)
{
    const json_t *builds = json_object_get(result, "builds");
    json_auto_t *rows = json_array();
    for (size_t i = 1; i < json_array_size(builds); i++) {
        const json_t *build = json_array_get(builds, i);
        json_array_append_new(rows, json_pack("{so sO*}", "build",
                                              json_sprintf("%.0f%s", number_in(build, "number"),
                                                           flag_in(build, "chosen") ? ", chosen" : ""),
                                              "workloads", json_object_get(build, "workloads")));
    }
    bool timed = json_array_size(json_object_get(result, "timings"));
    workloads_text(out,
                   timed ? "The measured change of time on each workload:"
                         : "The change of instructions on each workload:",
                   rows, "build", timed ? "time_change" : "instructions_change", display);
    json_auto_t *estimate = json_pack("[{ss sO*}]", "build", "the result", "workloads",
                                      json_object_get(result, "study_workloads"));
    workloads_text(out, "The estimated change of time on each workload of the study:", estimate, "build",
                   "time_change", display);
}

void tune_text(GString *out, const json_t *result, const char *folder, struct display display)
{
    bool built = json_array_size(json_object_get(result, "builds"));
    g_autofree char *shown = readable_name(folder, true);
    g_string_append_printf(out, "Goal: %s. Settings simulated: %.0f.\n", text_in(result, "goal"),
                           number_in(result, "simulated"));
    if (built)
        write_builds(out, result, display);
    write_workloads(out, result, display);
    write_result(out, result, shown);
    if (flag_in(json_object_get(result, "result"), "default"))
        write_near_misses(out, result);
    if (built)
        write_frontier(out, result, display);
    else
        g_string_append(out, "This rests on estimates alone; --run or --confirm measures real builds.\n");
    const json_t *accurate = json_object_get(result, "accurate_size_change");
    if (json_is_number(accurate))
        g_string_append_printf(
            out,
            "profile-sample-accurate would change its size by an estimated %+.1f%%. It bets that\n"
            "unsampled code is cold, and is tried only with --allow-accurate.\n",
            json_number_value(accurate) * 100);
    g_string_append_c(out, '\n');
}
