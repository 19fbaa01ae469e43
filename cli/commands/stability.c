#include "sim/analysis/stability.h"
#include "cli/arguments/suite.h"
#include "notebooks-export/results/stability.h"
#include "notebooks-export/suite/stability.h"

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    struct stability_options options;
    double confidence;
};

enum { OPTION_RESAMPLES = 0x100, OPTION_SEED, OPTION_CONFIDENCE, OPTION_CLUMP };

static const struct argp_option options[] = {
    {"resamples", OPTION_RESAMPLES, "N", 0, "how many profiles to draw (100)", 0},
    {"seed", OPTION_SEED, "N", 0, "the same seed gives the same result (1)", 0},
    {"confidence", OPTION_CONFIDENCE, "PERCENT", 0, "of the intervals (95)", 0},
    {"clump", OPTION_CLUMP, "N", 0, "samples come this many at a time (1)", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_RESAMPLES)
        arguments->options.resamples = parse_count(state, "--resamples", argument, 2, 100000);
    else if (key == OPTION_SEED)
        arguments->options.seed = parse_count(state, "--seed", argument, 0, UINT32_MAX);
    else if (key == OPTION_CONFIDENCE)
        arguments->confidence = parse_percent(state, "--confidence", argument, 1, 100);
    else if (key == OPTION_CLUMP)
        arguments->options.clump = parse_count(state, "--clump", argument, 1, UINT32_MAX);
    else if (key == ARGP_KEY_END && !arguments->inputs->suite && arguments->inputs->specs->len > 1)
        argp_error(state, "one program takes one --policy here; several studies take more");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE\nSTUDY...",
    .doc = "Resamples the profile, and reports an interval for each total and the decisions that flip. Given "
           "several studies, it also gives intervals for the means of each --policy.\v"
           "Example:\n"
           "  inlinesim stability app.afdo --program app.json --policy hottest --resamples 200"};

static int measure_suite(const struct arguments *arguments)
{
    struct error err;
    g_auto(Members) members = {0};
    g_autoptr(SuiteStability) stability =
        suite_arguments_open(&members, arguments->inputs, &arguments->common, &err)
            ? suite_stability_measure(&members, arguments->inputs, arguments->options, &err)
            : NULL;
    if (!stability)
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments->common.format == FORMAT_TEXT) {
        suite_stability_text(out, stability, arguments->confidence, display_for_output(true));
    } else {
        json_auto_t *result = suite_stability_json(stability, arguments->confidence);
        suite_arguments_print(out, result, &arguments->common);
    }
    return emit(out, arguments->common.output);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {
        .inputs = &inputs,
        .options = {.resamples = 100, .seed = 1, .clump = 1},
        .confidence = 95,
        .common = {.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV,
                   .format_help = "text (the default), json, or csv for the intervals alone",
                   .top_help = "how many flips the text shows (20)",
                   .most_policies = UINT32_MAX,
                   .takes_suite = true,
                   .has_means = true,
                   .top = 20}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    if (inputs.suite)
        return measure_suite(&arguments);
    arguments.options.jobs = arguments.common.jobs;
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    g_autoptr(Stability) stability =
        testbed ? stability_measure(testbed, inputs_setting(&inputs, 0), arguments.options, &err) : NULL;
    if (!stability)
        return fail(&err);

    const struct stability_view view = {.testbed = testbed,
                                        .setting = inputs_setting(&inputs, 0),
                                        .options = arguments.options,
                                        .stability = stability,
                                        .confidence = arguments.confidence};
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, stability_json(&view));
    else if (arguments.common.format == FORMAT_CSV)
        stability_csv(out, &view);
    else
        stability_text(out, &view, arguments.common.top, display_for_output(inputs.raw_names));
    return emit(out, arguments.common.output);
}

const struct command command_stability = {
    .name = "stability",
    .summary = "resample the profile: intervals for the totals, and the decisions that flip",
    .rank = 27,
    .run = run};
