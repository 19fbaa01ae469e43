#include "cli/arguments/inputs.h"
#include "notebooks-export/features_csv.h"

struct arguments {
    struct inputs *inputs;
    const char *output;
};

enum { OPTION_FORMAT = 0x100 };

static const struct argp_option options[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "csv, the only one", 0},
    {"output", 'o', "FILE", 0, "write there, not to standard output", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_FORMAT)
        parse_format(state, argument, FORMAT_CSV);
    else if (key == 'o')
        arguments->output = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE",
    "Writes a CSV to learn from: one row for each candidate, with its features and what the policy did.\v"
    "Example:\n"
    "  inlinesim features app.afdo --program app.json --policy cluster -o rows.csv",
    .children = inputs_children};

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {&inputs, NULL};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    struct runner *runner = inputs_run(&inputs, true, &err);
    if (!runner)
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    features_csv(out, runner);
    return emit(out, arguments.output);
}

const struct command command_features = {"features", "write each candidate's features and outcome as CSV", 28,
                                         run};
