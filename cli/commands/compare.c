#include "cli/arguments/score_on.h"
#include "notebooks-export/results/run.h"
#include "sim/batch.h"
#include "sim/bound/bound.h"

#include <string.h>

struct arguments {
    struct inputs *inputs;
    enum format format;
    const char *score_on;
};

enum { OPTION_FORMAT = 0x100, OPTION_SCORE_ON };

static const struct argp_option options[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json or csv", 0},
    {"score-on", OPTION_SCORE_ON, "PROFILE", 0, SCORE_ON_HELP, 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV);
    else if (key == OPTION_SCORE_ON)
        arguments->score_on = argument;
    else if (key == ARGP_KEY_END && arguments->inputs->specs->len < 2)
        argp_error(state, "give at least two --policy to compare");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {options, parse, "PROFILE --policy SPEC --policy SPEC...",
                                   "Sets several policies side by side.\v"
                                   "Example:\n"
                                   "  inlinesim compare app.afdo --program app.json --policy llvm \\\n"
                                   "      --policy llvm:hot-percentile=90 --policy hottest:max-bloat=20",
                                   .children = inputs_children};

static void write_text(GString *out, const struct testbed *testbed, const json_t *rows)
{
    static const struct column columns[] = {
        {"policy", "policy", CELL_TEXT},         {"inlined", "inlined", CELL_COUNT},
        {"ir_growth", "IR", CELL_CHANGE},        {"calls_removed", "removed", CELL_COUNT},
        {"bound_share", "of bound", CELL_SHARE}, {"calls", "calls left", CELL_COUNT},
        {"text_bytes", ".text", CELL_COUNT},     {"bloat", "bloat", CELL_CHANGE},
        {"speedup", "speed-up", CELL_RATIO},     {0}};
    result_describe_inputs(out, testbed);
    g_string_append_c(out, '\n');
    table_text(out, columns, rows, display_for_output(false));
    g_string_append(out,
                    "\ninlined, IR, removed: by the policy itself. Calls are counted in samples.\n"
                    "of bound: removed, over the most that any policy could remove at that IR size.\n"
                    "The rest are estimates after LLVM's clean-up, against a build without a profile.\n");
}

static void write_csv(GString *out, json_t *rows, const json_t *scores)
{
    g_autoptr(GArray) columns = g_array_new(TRUE, TRUE, sizeof(struct column));
    g_array_append_vals(columns, &(struct column){.key = "policy"}, 1);
    result_figure_columns(columns);
    static const struct column bound[] = {{.key = "bound"}, {.key = "bound_share"}};
    g_array_append_vals(columns, bound, G_N_ELEMENTS(bound));
    static const struct column scored[] = {{.key = "scored_calls_removed"},
                                           {.key = "scored_share"},
                                           {.key = "scored_replanned"},
                                           {.key = "scored_retained"}};
    g_array_append_vals(columns, scored, scores ? G_N_ELEMENTS(scored) : 0);
    for (size_t i = 0; i < json_array_size(scores); i++)
        for (size_t c = 0; c < G_N_ELEMENTS(scored); c++)
            json_object_set(json_array_get(rows, i), scored[c].key,
                            json_object_get(json_array_get(scores, i), scored[c].key + strlen("scored_")));
    table_csv(out, ELEMENTS(columns, struct column), rows);
}

/* Each setting is held against the bound of its own graph. */
static json_t *make_rows(struct testbed *testbed, const struct inputs *inputs, const struct totals *totals)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    g_autoptr(GArray) curve = NULL;
    json_t *rows = json_array();
    for (guint i = 0; i < inputs->settings->len; i++) {
        const struct stage *before = runner->stage;
        runner_start(runner, inputs_setting(inputs, i));
        if (runner->stage != before) {
            g_clear_pointer(&curve, g_array_unref);
            curve = bound_curve(runner->stage->blank);
        }
        g_autofree char *spec = setting_spec(inputs_setting(inputs, i));
        json_t *row = json_pack("{so}", "policy", json_text(spec));
        json_object_update_new(row, result_summary(&totals[i]));
        json_object_set_new(row, "bound", json_figure(bound_at(curve, totals[i].ir_growth)));
        json_object_set_new(row, "bound_share",
                            json_figure(bound_share(curve, totals[i].ir_growth, totals[i].calls_removed)));
        json_array_append_new(rows, row);
    }
    return rows;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {.most_policies = UINT32_MAX};
    struct arguments arguments = {&inputs, FORMAT_TEXT, NULL};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    g_autofree struct totals *totals = g_new(struct totals, inputs.settings->len);
    if (!testbed || !batch_run(testbed, inputs_setting(&inputs, 0), totals, inputs.settings->len, 0, &err))
        return fail(&err);

    json_auto_t *scores =
        arguments.score_on ? score_on_rows(testbed, &inputs, arguments.score_on, &err) : NULL;
    if (arguments.score_on && !scores)
        return fail(&err);

    json_auto_t *rows = make_rows(testbed, &inputs, totals);
    for (size_t i = 0; i < json_array_size(scores); i++)
        json_object_set(json_array_get(rows, i), "scored", json_array_get(scores, i));
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON) {
        json_t *object = result_header(testbed, "compare");
        json_object_set(object, "results", rows);
        json_append(out, object);
    } else if (arguments.format == FORMAT_CSV) {
        write_csv(out, rows, scores);
    } else {
        write_text(out, testbed, rows);
        if (scores)
            score_on_text(out, scores);
    }
    return emit(out, NULL);
}

const struct command command_compare = {"compare", "set several policies side by side", 20, run};
