#include "cli/arguments/score_on.h"

#include "sim/analysis/score.h"

static json_t *make_row(const struct runner *planned, const char *path, const struct score *score)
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

static struct testbed *load_other(const struct testbed *testbed, const char *path, struct error *err)
{
    struct profile *profile = profile_load(path, err);
    g_autoptr(Testbed) other = profile ? testbed_sibling(testbed, profile, err) : NULL;
    if (!other)
        return NULL;
    double matched = (double)other->graph->matched_samples, all = (double)other->graph->samples;
    if (matched == 0 || other->profile->probe_based != testbed->profile->probe_based) {
        error_format(err, path, 0, "%s, so a plan cannot be scored on it",
                     matched == 0 ? "none of its samples match the program"
                                  : "only one of the two profiles has pseudo probes");
        return NULL;
    }
    if (2 * matched < all)
        warn("only %.0f%% of the samples in %s match the program", 100 * matched / all, path);
    return g_steal_pointer(&other);
}

json_t *score_on_rows(struct testbed *testbed, const struct inputs *inputs, const char *path,
                      struct error *err)
{
    g_autoptr(Testbed) other = load_other(testbed, path, err);
    if (!other)
        return NULL;
    g_autoptr(Runner) planned = runner_new(testbed);
    g_autoptr(Runner) scored = runner_new(other);
    json_auto_t *rows = json_array();
    for (guint i = 0; i < inputs->settings->len; i++) {
        struct score score;
        if (!runner_run(planned, inputs_setting(inputs, i), err) || !score_plan(planned, scored, &score, err))
            return NULL;
        json_array_append_new(rows, make_row(planned, path, &score));
    }
    return json_incref(rows);
}

void score_on_text(GString *out, const json_t *rows)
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
    table_text(out, columns, rows, display_for_output(false));
    g_string_append(out, "\nshare: of that profile's calls; own share: of those in the one planned on.\n");
}
