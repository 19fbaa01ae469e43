#include "sim/analysis/stability.h"
#include "cli/arguments/inputs.h"
#include "notebooks-export/results/run.h"

struct arguments {
    struct inputs *inputs;
    enum format format;
    struct stability_options options;
    double confidence;
    unsigned top;
};

enum { OPTION_FORMAT = 0x100, OPTION_RESAMPLES, OPTION_SEED, OPTION_CONFIDENCE, OPTION_CLUMP, OPTION_TOP };

static const struct argp_option options[] = {
    {"resamples", OPTION_RESAMPLES, "N", 0, "how many profiles to draw (100)", 0},
    {"seed", OPTION_SEED, "N", 0, "the same seed gives the same result (1)", 0},
    {"confidence", OPTION_CONFIDENCE, "PERCENT", 0, "of the intervals (95)", 0},
    {"clump", OPTION_CLUMP, "N", 0, "samples come this many at a time (1)", 0},
    {"jobs", 'j', "N", 0, "threads; the default is one for each processor", 0},
    {"top", OPTION_TOP, "N", 0, "how many flips the text shows (20)", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default), json, or csv for the intervals alone", 0},
    {0},
};

static double parse_confidence(const struct argp_state *state, const char *text)
{
    static const struct param param = {"--confidence", PARAM_REAL, 95, 1, 100, .help = "in percent"};
    struct error err;
    double value = 0;
    if (!param_parse(&param, text, &value, &err))
        argp_error(state, "%s", err.message);
    return value;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV);
    else if (key == OPTION_RESAMPLES)
        arguments->options.resamples = parse_count(state, "--resamples", argument, 2, 100000);
    else if (key == OPTION_SEED)
        arguments->options.seed = parse_count(state, "--seed", argument, 0, UINT32_MAX);
    else if (key == OPTION_CONFIDENCE)
        arguments->confidence = parse_confidence(state, argument);
    else if (key == OPTION_CLUMP)
        arguments->options.clump = parse_count(state, "--clump", argument, 1, UINT32_MAX);
    else if (key == 'j')
        arguments->options.jobs = parse_count(state, "--jobs", argument, 1, 1024);
    else if (key == OPTION_TOP)
        arguments->top = parse_count(state, "--top", argument, 0, UINT32_MAX);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE",
    "Resamples the profile, and reports an interval for each total and the decisions that flip.\v"
    "Example:\n"
    "  inlinesim stability app.afdo --program app.json --policy hottest --resamples 200",
    .children = inputs_children};

static json_t *interval_row(const struct stability *stability, const struct figure *figure, double confidence)
{
    struct interval interval = stability_interval(stability, figure, confidence / 100);
    return json_pack("{ss so so so so so}", "figure", figure->key, "value",
                     json_figure(figure_value(figure, &stability->original)), "low",
                     json_figure(interval.low), "high", json_figure(interval.high), "mean",
                     json_figure(interval.mean), "deviation", json_figure(interval.deviation));
}

static json_t *flip_rows(const struct stability *stability, unsigned most)
{
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(stability->flips->len, most); i++) {
        const struct flip *flip = &ELEMENTS(stability->flips, struct flip)[i];
        json_array_append_new(rows,
                              json_pack("{so so so so sb so}", "caller", json_text(flip->caller), "callee",
                                        json_text(flip->callee), "context", json_text(flip->context), "count",
                                        json_figure((double)flip->count), "inlined", flip->inlined, "flipped",
                                        json_figure((double)flip->flips / stability->resamples)));
    }
    return rows;
}

static const struct column interval_columns[] = {{"figure", "figure", CELL_TEXT},
                                                 {"value", "value", CELL_NUMBER},
                                                 {"low", "low", CELL_NUMBER},
                                                 {"high", "high", CELL_NUMBER},
                                                 {"mean", "mean", CELL_NUMBER},
                                                 {"deviation", "deviation", CELL_NUMBER},
                                                 {0}};

/* The rows have different units, so each is rounded to suit its own. */
static void round_for_text(json_t *row, const struct figure *figure)
{
    double scale = figure->style == FIGURE_COUNT ? 1 : 1e4;
    for (const struct column *column = interval_columns + 1; column->key; column++) {
        double value = json_number_value(json_object_get(row, column->key));
        json_object_set_new(row, column->key, json_figure(round(value * scale) / scale));
    }
}

static void write_text(GString *out, const struct arguments *arguments, const struct stability *stability,
                       json_t *intervals)
{
    static const struct column columns[] = {
        {"count", "count", CELL_COUNT},     {"inlined", "inlined", CELL_TEXT},
        {"flipped", "flipped", CELL_SHARE}, {"callee", "callee", CELL_NAME},
        {"caller", "into", CELL_NAME},      {0}};
    struct display display = display_for_output(arguments->inputs->raw_names);
    for (size_t i = 0; figures[i].key; i++)
        round_for_text(json_array_get(intervals, i), &figures[i]);
    g_string_append_printf(
        out,
        "\n%g%% intervals over %u resamples. They cover the chance of sampling, and not the "
        "error of the estimates.\n",
        arguments->confidence, stability->resamples);
    table_text(out, interval_columns, intervals, display);
    g_string_append_printf(out, "\nEvery run inlines %u calls. Decisions that flip: %u\n", stability->steady,
                           stability->flips->len);
    json_auto_t *flips = flip_rows(stability, arguments->top);
    if (json_array_size(flips))
        table_text(out, columns, flips, display);
}

static void write_json(GString *out, const struct testbed *testbed, const struct arguments *arguments,
                       const struct stability *stability, json_t *intervals)
{
    g_autofree char *spec = setting_spec(inputs_setting(arguments->inputs, 0));
    json_t *object = result_header(testbed, "stability");
    json_object_update_new(
        object, json_pack("{so sI sI sI so sO sI so}", "policy", json_text(spec), "resamples",
                          (json_int_t)stability->resamples, "seed", (json_int_t)arguments->options.seed,
                          "clump", (json_int_t)arguments->options.clump, "confidence",
                          json_figure(arguments->confidence / 100), "intervals", intervals, "steady",
                          (json_int_t)stability->steady, "flips", flip_rows(stability, UINT32_MAX)));
    json_append(out, object);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {&inputs, FORMAT_TEXT, {.resamples = 100, .seed = 1, .clump = 1}, 95, 20};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    g_autoptr(Stability) stability =
        testbed ? stability_measure(testbed, inputs_setting(&inputs, 0), arguments.options, &err) : NULL;
    if (!stability)
        return fail(&err);

    json_auto_t *intervals = json_array();
    for (const struct figure *figure = figures; figure->key; figure++)
        json_array_append_new(intervals, interval_row(stability, figure, arguments.confidence));
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON) {
        write_json(out, testbed, &arguments, stability, intervals);
    } else if (arguments.format == FORMAT_CSV) {
        table_csv(out, interval_columns, intervals);
    } else {
        result_describe_inputs(out, testbed);
        write_text(out, &arguments, stability, intervals);
    }
    return emit(out, NULL);
}

const struct command command_stability = {
    "stability", "resample the profile: intervals for the totals, and the decisions that flip", 27, run};
