#include "notebooks-export/results/run.h"
#include "cli/arguments/score_on.h"
#include "notebooks-export/results/compare.h"

static error_t parse(int key, char *argument, struct argp_state *state)
{
    const struct scoring_arguments *arguments = state->input;
    if (key == ARGP_KEY_END && arguments->score_on &&
        arguments->common.format & (FORMAT_CSV | FORMAT_REMARKS))
        argp_error(state, "--score-on needs --format text or json");
    return score_on_parse(key, argument, state);
}

static const struct argp parser = {
    .options = score_on_options,
    .parser = parse,
    .args_doc = "PROFILE",
    .doc = "Runs one policy, then the rest of the build, and reports the decisions and the estimates.\v"
           "Examples:\n"
           "  inlinesim run app.afdo --program dumps/\n"
           "  inlinesim run app.afdo --program app.json --policy priority:growth-limit=4\n"
           "  inlinesim run app.afdo --program app.bc --format remarks \\\n"
           "      --llvm=-profile-summary-cutoff-hot=900000"};

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct scoring_arguments arguments = {
        .inputs = &inputs,
        .common = {.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV | FORMAT_REMARKS,
                   .top_help = "how many decisions the text shows (20)",
                   .top = 20}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    struct runner *runner = inputs_run(&inputs, arguments.common.format != FORMAT_TEXT, &err);
    if (!runner)
        return fail(&err);
    json_auto_t *scores =
        arguments.score_on ? score_on_rows(runner->testbed, &inputs, arguments.score_on, &err) : NULL;
    if (arguments.score_on && !scores)
        return fail(&err);

    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        result_print_json(out, runner, json_pack("{sO*}", "scored", json_array_get(scores, 0)),
                          is_standard_output(arguments.common.output) ? emit_start : NULL);
    else if (arguments.common.format == FORMAT_CSV)
        result_csv(out, runner);
    else if (arguments.common.format == FORMAT_REMARKS)
        result_remarks(out, runner);
    else
        result_text(out, runner, arguments.common.top, display_for_output(inputs.raw_names));
    if (scores && arguments.common.format == FORMAT_TEXT)
        scores_text(out, scores, display_for_output(false));
    return emit(out, arguments.common.output);
}

const struct command command_run = {.name = "run",
                                    .summary = "run one policy, and report its decisions and estimates",
                                    .rank = 10,
                                    .run = run};
