#include "notebooks-export/results/bound.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "sim/analysis/reading.h"
#include "sim/bound/optimum.h"

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    DoubleArray *growths;
    bool exact;
    unsigned max_depth;
};

enum { OPTION_AT = 0x100, OPTION_EXACT, OPTION_MAX_DEPTH };

static const struct argp_option options[] = {
    {"at", OPTION_AT, "PERCENT,...", 0,
     "these growths of the IR; json and csv give the whole curve without it", 0},
    {"exact", OPTION_EXACT, NULL, 0, "also try every plan, which only a small program allows", 0},
    {"max-depth", OPTION_MAX_DEPTH, "N", 0, "most nested inlinings in those plans (8)", 0},
    {0},
};

static void parse_growths(const struct argp_state *state, const char *text, DoubleArray *growths)
{
    g_auto(GStrv) words = g_strsplit(*text ? text : " ", ",", -1);
    for (char **word = words; *word; word++)
        array_push(growths, parse_percent(state, "--at", *word, -100, 1e9) / 100);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_AT)
        parse_growths(state, argument, arguments->growths);
    else if (key == OPTION_EXACT)
        arguments->exact = true;
    else if (key == OPTION_MAX_DEPTH)
        arguments->max_depth = parse_count(state, "--max-depth", argument, 1, 100);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .args_doc = "PROFILE",
                                   .doc = "Gives the most calls that any policy can remove for each growth "
                                          "of the IR, before the CGSCC inliner.\v"
                                          "Examples:\n"
                                          "  inlinesim bound app.afdo --program app.json --at 0,10,50\n"
                                          "  inlinesim bound small.prof --program small.json --exact"};

static void choose_growths(const struct arguments *arguments, const BoundPointArray *curve,
                           const BoundPointArray *frontier)
{
    static const double usual[] = {-0.05, 0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1};
    const BoundPointArray *points = frontier ? frontier : curve;
    if (!frontier && arguments->common.format == FORMAT_TEXT) {
        array_append(arguments->growths, usual, G_N_ELEMENTS(usual));
        return;
    }
    for (guint i = 0; i < points->len; i++)
        array_push(arguments->growths, points->at[i].ir_growth);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(DoubleArray) growths = array_new(DoubleArray);
    struct arguments arguments = {.inputs = &inputs,
                                  .growths = growths,
                                  .max_depth = 8,
                                  .common = {.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    if (!testbed)
        return fail(&err);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner_start(runner, inputs_setting(&inputs, 0));
    g_autoptr(BoundPointArray) curve = bound_curve_of(runner);
    g_autoptr(BoundPointArray) frontier =
        arguments.exact ? optimum_frontier(runner, arguments.max_depth, &err) : NULL;
    if (arguments.exact && !frontier)
        return fail(&err);
    if (!growths->len)
        choose_growths(&arguments, curve, frontier);

    json_auto_t *rows = bound_rows(growths, curve, frontier, runner_profiled_calls(runner));
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, result_with_rows(testbed, "bound", "points", rows));
    else if (arguments.common.format == FORMAT_CSV)
        bound_csv(out, rows, arguments.exact);
    else
        bound_text(out, testbed, rows, arguments.exact, display_for_output(false));
    return emit(out, arguments.common.output);
}

const struct command command_bound = {.name = "bound",
                                      .summary =
                                          "give the most calls that any policy can remove at each size",
                                      .rank = 26,
                                      .run = run};
