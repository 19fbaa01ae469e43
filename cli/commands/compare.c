#include "notebooks-export/results/compare.h"
#include "cli/arguments/score_on.h"
#include "sim/batch.h"

static error_t parse(int key, char *argument, struct argp_state *state)
{
    const struct scoring_arguments *arguments = state->input;
    if (key == ARGP_KEY_END && arguments->inputs->specs->len < 2)
        argp_error(state, "give at least two --policy to compare");
    return score_on_parse(key, argument, state);
}

static const struct argp parser = {.options = score_on_options,
                                   .parser = parse,
                                   .args_doc = "PROFILE --policy SPEC --policy SPEC...",
                                   .doc =
                                       "Sets several policies side by side.\v"
                                       "Example:\n"
                                       "  inlinesim compare app.afdo --program app.json --policy llvm \\\n"
                                       "      --policy llvm:hot-percentile=90 --policy hottest:max-bloat=20"};

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {.most_policies = UINT32_MAX};
    struct scoring_arguments arguments = {.inputs = &inputs,
                                          .common = {.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    g_autofree struct totals *totals = g_new(struct totals, inputs.settings->len);
    if (!testbed || !batch_run(testbed, inputs_setting(&inputs, 0), totals, inputs.settings->len, 0, &err))
        return fail(&err);

    json_auto_t *scores =
        arguments.score_on ? score_on_rows(testbed, &inputs, arguments.score_on, &err) : NULL;
    if (arguments.score_on && !scores)
        return fail(&err);

    json_auto_t *rows =
        compare_rows(testbed, inputs_setting(&inputs, 0), totals, inputs.settings->len, scores);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, result_with_rows(testbed, "compare", "results", rows));
    else if (arguments.common.format == FORMAT_CSV)
        compare_csv(out, rows, scores);
    else
        compare_text(out, testbed, rows, display_for_output(false));
    if (scores && arguments.common.format == FORMAT_TEXT)
        scores_text(out, scores, display_for_output(false));
    return emit(out, arguments.common.output);
}

const struct command command_compare = {
    .name = "compare", .summary = "set several policies side by side", .rank = 20, .run = run};
