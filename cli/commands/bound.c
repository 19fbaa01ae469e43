#include "cli/arguments/inputs.h"
#include "notebooks-export/results/run.h"
#include "sim/bound/optimum.h"

struct arguments {
    struct inputs *inputs;
    enum format format;
    GArray *growths; /* of double */
    bool exact;
    unsigned max_depth;
};

enum { OPTION_FORMAT = 0x100, OPTION_AT, OPTION_EXACT, OPTION_MAX_DEPTH };

static const struct argp_option options[] = {
    {"at", OPTION_AT, "PERCENT,...", 0,
     "these growths of the IR; json and csv give the whole curve without it", 0},
    {"exact", OPTION_EXACT, NULL, 0, "also try every plan, which only a small program allows", 0},
    {"max-depth", OPTION_MAX_DEPTH, "N", 0, "most nested inlinings in those plans (8)", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json or csv", 0},
    {0},
};

static void parse_growths(const struct argp_state *state, const char *text, GArray *growths)
{
    static const struct param param = {"--at", PARAM_REAL, 0, -100, 1e9, .help = "in percent"};
    g_auto(GStrv) words = g_strsplit(*text ? text : " ", ",", -1);
    for (char **word = words; *word; word++) {
        struct error err;
        double growth = 0;
        if (!param_parse(&param, *word, &growth, &err))
            argp_error(state, "%s", err.message);
        growth /= 100;
        g_array_append_val(growths, growth);
    }
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV);
    else if (key == OPTION_AT)
        parse_growths(state, argument, arguments->growths);
    else if (key == OPTION_EXACT)
        arguments->exact = true;
    else if (key == OPTION_MAX_DEPTH)
        arguments->max_depth = parse_count(state, "--max-depth", argument, 1, 100);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE",
    "Gives the most calls that any policy can remove for each growth of the IR, before the clean-up.\v"
    "Examples:\n"
    "  inlinesim bound app.afdo --program app.json --at 0,10,50\n"
    "  inlinesim bound small.prof --program small.json --exact",
    .children = inputs_children};

static void choose_growths(const struct arguments *arguments, const GArray *curve, const GArray *frontier)
{
    static const double usual[] = {-0.05, 0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1};
    const GArray *points = frontier ? frontier : curve;
    if (!frontier && arguments->format == FORMAT_TEXT) {
        g_array_append_vals(arguments->growths, usual, G_N_ELEMENTS(usual));
        return;
    }
    for (guint i = 0; i < points->len; i++)
        g_array_append_val(arguments->growths, ELEMENTS(points, struct bound_point)[i].ir_growth);
}

/* Where no plan is that small, there is no figure. */
static json_t *make_rows(const GArray *growths, const GArray *curve, const GArray *frontier, double calls)
{
    json_t *rows = json_array();
    for (guint i = 0; i < growths->len; i++) {
        double growth = ELEMENTS(growths, double)[i];
        bool possible = growth + 1e-12 >= ELEMENTS(curve, struct bound_point)->ir_growth;
        double bound = possible ? bound_at(curve, growth) : NAN;
        json_t *row = json_pack("{sososo}", "ir_growth", json_figure(growth), "bound", json_figure(bound),
                                "share_of_calls", json_figure(bound / calls));
        if (frontier)
            json_object_set_new(row, "optimum", json_figure(optimum_at(frontier, growth)));
        json_array_append_new(rows, row);
    }
    return rows;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(GArray) growths = ARRAY_OF(double);
    struct arguments arguments = {&inputs, FORMAT_TEXT, growths, false, 8};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    if (!testbed)
        return fail(&err);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner_start(runner, inputs_setting(&inputs, 0));
    g_autoptr(GArray) curve = bound_curve(runner->stage->blank);
    g_autoptr(GArray) frontier =
        arguments.exact ? optimum_frontier(runner->plan, arguments.max_depth, &err) : NULL;
    if (arguments.exact && !frontier)
        return fail(&err);
    if (!growths->len)
        choose_growths(&arguments, curve, frontier);

    json_auto_t *rows = make_rows(growths, curve, frontier, runner->plan->calls);
    const struct column columns[] = {{"ir_growth", "IR", CELL_CHANGE},
                                     {"bound", "calls removed, at most", CELL_COUNT},
                                     {"share_of_calls", "of all calls", CELL_SHARE},
                                     {frontier ? "optimum" : NULL, "exact optimum", CELL_COUNT},
                                     {0}};
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON) {
        json_t *object = result_header(testbed, "bound");
        json_object_set(object, "points", rows);
        json_append(out, object);
    } else if (arguments.format == FORMAT_CSV) {
        table_csv(out, columns, rows);
    } else {
        result_describe_inputs(out, testbed);
        g_string_append_c(out, '\n');
        table_text(out, columns, rows, display_for_output(false));
        g_string_append(
            out, "\nCalls are counted in samples, before LLVM's clean-up. This is no bound on run time.\n");
    }
    return emit(out, NULL);
}

const struct command command_bound = {"bound", "give the most calls that any policy can remove at each size",
                                      26, run};
