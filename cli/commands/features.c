#include "notebooks-export/results/features.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"

static const struct argp parser = {
    .args_doc = "PROFILE",
    .doc =
        "Writes a CSV to learn from: one row for each candidate, with its features and what the policy did.\v"
        "Example:\n"
        "  inlinesim features app.afdo --program app.json --policy cluster -o rows.csv"};

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct common_options common = {.formats = FORMAT_CSV};
    parse_command(&parser, argc, argv, NULL, &common, &inputs);
    struct error err;
    struct runner *runner = inputs_run(&inputs, true, &err);
    if (!runner)
        return fail(&err);
    g_autoptr(GString) out = g_string_new(NULL);
    features_csv(out, runner);
    return emit(out, common.output);
}

const struct command command_features = {.name = "features",
                                         .summary = "write each candidate's features and outcome as CSV",
                                         .rank = 28,
                                         .run = run};
