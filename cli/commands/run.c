#include "notebooks-export/results/run.h"
#include "cli/arguments/score_on.h"

struct arguments {
    struct inputs *inputs;
    enum format format;
    unsigned top;
    const char *output, *score_on;
};

enum { OPTION_FORMAT = 0x100, OPTION_TOP, OPTION_SCORE_ON };

static const struct argp_option options[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json, csv or remarks", 0},
    {"top", OPTION_TOP, "N", 0, "how many decisions the text shows (20)", 0},
    {"score-on", OPTION_SCORE_ON, "PROFILE", 0, SCORE_ON_HELP, 0},
    {"output", 'o', "FILE", 0, "write there, not to standard output", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_FORMAT)
        arguments->format =
            parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV | FORMAT_REMARKS);
    else if (key == OPTION_TOP)
        arguments->top = parse_count(state, "--top", argument, 0, UINT32_MAX);
    else if (key == 'o')
        arguments->output = argument;
    else if (key == OPTION_SCORE_ON)
        arguments->score_on = argument;
    else if (key == ARGP_KEY_END && arguments->score_on && arguments->format & (FORMAT_CSV | FORMAT_REMARKS))
        argp_error(state, "--score-on needs --format text or json");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE",
    "Runs one policy, then LLVM's clean-up, and reports the decisions and the estimates.\v"
    "Examples:\n"
    "  inlinesim run app.afdo --program dumps/\n"
    "  inlinesim run app.afdo --program app.json --policy priority:growth-limit=4\n"
    "  inlinesim run app.afdo --program app.bc --format remarks \\\n"
    "      --llvm=-profile-summary-cutoff-hot=900000",
    .children = inputs_children};

static json_t *with_score(json_t *result, const json_t *scores)
{
    if (scores)
        json_object_set(result, "scored", json_array_get(scores, 0));
    return result;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {&inputs, FORMAT_TEXT, 20, NULL, NULL};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    struct runner *runner = inputs_run(&inputs, arguments.format & (FORMAT_JSON | FORMAT_CSV), &err);
    if (!runner)
        return fail(&err);
    json_auto_t *scores =
        arguments.score_on ? score_on_rows(runner->testbed, &inputs, arguments.score_on, &err) : NULL;
    if (arguments.score_on && !scores)
        return fail(&err);

    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON)
        json_append(out, with_score(result_json(runner), scores));
    else if (arguments.format == FORMAT_CSV)
        result_csv(out, runner);
    else if (arguments.format == FORMAT_REMARKS)
        result_remarks(out, runner->plan);
    else
        result_text(out, runner, arguments.top, display_for_output(inputs.raw_names));
    if (scores && arguments.format == FORMAT_TEXT)
        score_on_text(out, scores);
    return emit(out, arguments.output);
}

const struct command command_run = {"run", "run one policy, and report its decisions and estimates", 10, run};
