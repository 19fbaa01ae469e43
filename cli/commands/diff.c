#include "notebooks-export/results/diff.h"
#include "callgraph/support/file.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "notebooks-export/results/run.h"
#include "sim/analysis/saved_result.h"

#include <string.h>

/* How much a figure may get worse before the exit status is 1. */
static const struct {
    const char *option, *figure, *unit;
} gates[] = {
    {"--max-size-increase", "text_bytes", "bytes"},
    {"--max-calls-increase", "calls", "calls"},
    {"--max-slowdown", "speedup", NULL},
    {"--max-changed", NULL, "decisions"},
};

enum { GATE_SIZE, GATE_CALLS, GATE_SPEED, GATE_CHANGED, GATES };

struct allowance {
    const char *typed; /* NULL if there is no limit */
    double amount;
    bool percent;
};

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    const char *second;
    GPtrArray *new_programs;
    enum diff_table table;
    struct allowance allowances[GATES];
};

enum { OPTION_TABLE = 0x100, OPTION_NEW_PROGRAM, OPTION_GATE };

static const struct argp_option options[] = {
    {"table", OPTION_TABLE, "TABLE", 0,
     "the one that csv holds: functions (the default), callees or decisions", 0},
    {"new-program", OPTION_NEW_PROGRAM, "FILE", 0,
     "the program of the new side, if it is not --program; may be repeated", 0},
    {NULL, 0, NULL, 0, "Exit with status 1 past any of these:", 2},
    {"max-size-increase", OPTION_GATE + GATE_SIZE, "N[%]", 0, "in estimated bytes, or in percent", 0},
    {"max-calls-increase", OPTION_GATE + GATE_CALLS, "N[%]", 0, "in estimated calls left, or in percent", 0},
    {"max-slowdown", OPTION_GATE + GATE_SPEED, "PERCENT", 0, "in estimated run time", 0},
    {"max-changed", OPTION_GATE + GATE_CHANGED, "N", 0, "decisions that differ", 0},
    {0},
};

static struct allowance parse_allowance(const struct argp_state *state, int gate, const char *typed)
{
    g_autofree char *text = g_strstrip(g_strdup(typed));
    char *end = NULL;
    double amount = g_ascii_strtod(text, &end);
    bool percent = g_str_equal(end + strspn(end, " "), "%") && gates[gate].figure;
    if (end == text || (*end && !percent) || !isfinite(amount))
        argp_error(state, "%s takes a number%s, not \"%s\"", gates[gate].option,
                   gates[gate].figure ? " or a percentage" : "", typed);
    return (struct allowance){.typed = typed, .amount = amount, .percent = percent || !gates[gate].unit};
}

static enum diff_table parse_table(const struct argp_state *state, const char *word)
{
    g_autofree char *typed = g_strstrip(g_strdup(word));
    for (int table = 0; table < DIFF_TABLES; table++)
        if (!g_ascii_strcasecmp(typed, diff_table_names[table]))
            return (enum diff_table)table;
    argp_error(state, "--table is functions, callees or decisions, not \"%s\"", word);
    return DIFF_FUNCTIONS;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_TABLE)
        arguments->table = parse_table(state, argument);
    else if (key == OPTION_NEW_PROGRAM)
        g_ptr_array_add(arguments->new_programs, guard_input(argument));
    else if (key >= OPTION_GATE && key < OPTION_GATE + GATES)
        arguments->allowances[key - OPTION_GATE] = parse_allowance(state, key - OPTION_GATE, argument);
    else if (key == ARGP_KEY_ARG && arguments->second)
        argp_error(state, "two files are enough, and \"%s\" would be a third", argument);
    else if (key == ARGP_KEY_ARG && arguments->inputs->profile)
        arguments->second = guard_input(argument);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE --policy OLD --policy NEW\nOLD-FILE NEW-FILE",
    .doc = "Shows where size and calls change between two runs, and which decisions differ.\v"
           "A file is a profile, or a result saved by `run --format json`. With one profile and one setting, "
           "the "
           "old side is LLVM's default.\n\n"
           "Examples:\n"
           "  inlinesim diff app.afdo --program app.json --policy llvm --policy hottest\n"
           "  inlinesim diff app.afdo --program app.json --set hot-percentile=99.9\n"
           "  inlinesim diff monday.afdo friday.afdo --program app.json\n"
           "  inlinesim diff saved.json app.afdo --program dumps/ --max-size-increase 2%"};

/* Leaves `result` NULL for a profile. */
static bool read_saved(const char *path, json_t **result, struct error *err)
{
    if (study_recognise(path))
        return true;
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return false;
    if (saved_result_recognised(path, bytes))
        return (*result = saved_result_parse(path, bytes, RESULT_SCHEMA, err));
    return (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_equal(path, "-")) ||
           error_at(err, path, 0,
                    "this is not a saved result; `diff` takes a profile only from a regular file");
}

/* Each side's result, and the run that its decisions are read from, unless it was saved. */
struct sides {
    json_t *results[2];
    struct testbed *testbeds[2]; /* NULL for a side that loads none of its own */
    struct runner *runners[2];
    struct outcomes *outcomes[2];
    struct inputs second_study;
};

static void sides_clear(struct sides *sides)
{
    for (int side = NEW; side >= OLD; side--) {
        json_decref(sides->results[side]);
        outcomes_free(sides->outcomes[side]);
        runner_free(sides->runners[side]);
        testbed_free(sides->testbeds[side]);
    }
    inputs_clear(&sides->second_study);
}

static bool run_setting(struct sides *sides, int side, struct testbed *testbed, const struct setting *setting,
                        struct error *err)
{
    struct runner *runner = sides->runners[side] = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    if (!runner_run(runner, setting, err))
        return false;
    sides->results[side] = result_without_decisions(runner);
    sides->outcomes[side] = outcomes_new(runner);
    return true;
}

static struct decision_source source_of(const struct sides *sides, int side)
{
    return sides->outcomes[side] ? result_decision_source(sides->outcomes[side])
                                 : diff_listed_decisions(sides->results[side]);
}

/* Whether the arguments give two different things, and none of them would go unused. */
static bool check_usage(const struct arguments *arguments, json_t *const saved[2], struct error *err)
{
    const struct inputs *inputs = arguments->inputs;
    bool set = inputs->specs->len || inputs->assignments->len || inputs->llvm_options->len;
    if (!arguments->second && !set && !arguments->new_programs->len)
        return error_set(err, "nothing to compare: give a second file, two --policy, or a setting to compare "
                              "with LLVM's default");
    if (saved[OLD] && saved[NEW] && (set || inputs->programs->len))
        return error_set(err, "both files are saved results, so no program or setting applies");
    if ((saved[OLD] || saved[NEW]) && inputs->specs->len > 1)
        return error_set(err, "a saved result has its own setting, so give at most one --policy");
    return !(saved[NEW] && arguments->new_programs->len) ||
           error_set(err, "the new side is a saved result, so --new-program does not apply");
}

static bool run_sides(const struct arguments *arguments, struct sides *sides, struct error *err)
{
    struct inputs side_inputs = *arguments->inputs;
    const struct setting usual = side_inputs.study
                                     ? setting_default_for(&policy_llvm, inputs_setting(&side_inputs, 0))
                                     : setting_default(&policy_llvm);
    bool reloads = arguments->second || arguments->new_programs->len;
    g_autoptr(GPtrArray) warnings = warnings_new();
    if (arguments->second && study_recognise(arguments->second) && !arguments->new_programs->len &&
        !inputs_for_study(&sides->second_study, arguments->inputs, arguments->second, warnings, err))
        return false;
    warn_all(warnings);
    struct testbed *testbed = NULL;
    for (int side = OLD; side <= NEW; side++) {
        if (side == NEW && reloads) {
            testbed = NULL;
            side_inputs.profile = arguments->second ? arguments->second : side_inputs.profile;
            side_inputs.programs =
                arguments->new_programs->len ? arguments->new_programs : side_inputs.programs;
            side_inputs = sides->second_study.study ? sides->second_study : side_inputs;
        }
        if (sides->results[side])
            continue;
        const struct setting *setting =
            inputs_setting(&side_inputs, side == NEW ? side_inputs.settings->len - 1 : 0);
        if (side == OLD && !reloads && side_inputs.settings->len == 1)
            setting = &usual;
        if (!testbed && (testbed = sides->testbeds[side] = inputs_load(&side_inputs, err)))
            meter_start(testbed->meter, METER_RUNS, side == OLD && !reloads ? 2 : 1);
        if (!testbed || !run_setting(sides, side, testbed, setting, err))
            return false;
    }
    return true;
}

static void warn_of_unlike_inputs(const struct diff *diff)
{
    const json_t *old = json_object_get(diff->results[OLD], "inputs"),
                 *new = json_object_get(diff->results[NEW], "inputs");
    double samples[] = {json_number_value(json_object_get(old, "samples")),
                        json_number_value(json_object_get(new, "samples"))};
    if (fabs(samples[NEW] - samples[OLD]) > 0.1 * samples[OLD])
        warn("the profiles have %.0f and %.0f samples, and calls are counted in samples", samples[OLD],
             samples[NEW]);
    if (g_str_equal(json_string_value(json_object_get(old, "facts")), "estimated") !=
        g_str_equal(json_string_value(json_object_get(new, "facts")), "estimated"))
        warn("only one side had a --program, so their sizes do not compare");
}

static bool passes(const struct diff *diff, int gate, struct allowance allowance)
{
    double old = gates[gate].figure ? diff_figure(diff, OLD, gates[gate].figure) : 0;
    double new = gates[gate].figure ? diff_figure(diff, NEW, gates[gate].figure) : diff->calls->len;
    double worse = gate == GATE_SPEED ? old - new : new - old, base = gate == GATE_SPEED ? new : old;
    /* A saved speed-up is rounded to nine digits, which must not count as a change. */
    double noise = gate == GATE_SPEED ? 1e-8 * base : 0;
    if (!allowance.typed ||
        worse - noise <= (allowance.percent ? allowance.amount * base / 100 : allowance.amount))
        return true;
    g_autofree char *amount =
        allowance.percent && base > 0
            ? g_strdup_printf("%+.2f%%", worse / base * 100)
            : g_strdup_printf("%+.0f %s", worse, gates[gate].unit ? gates[gate].unit : "");
    struct error err;
    error_format(&err, NULL, 0, "%s %s is exceeded: the change is %s", gates[gate].option, allowance.typed,
                 amount);
    fail(&err);
    return false;
}

static int report(const struct arguments *arguments, const struct diff *diff)
{
    warn_of_unlike_inputs(diff);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments->common.format == FORMAT_JSON)
        json_append(out, diff_json(diff));
    else if (arguments->common.format == FORMAT_CSV)
        diff_csv(out, diff, arguments->table);
    else
        diff_text(out, diff, arguments->common.top, display_for_output(arguments->inputs->raw_names));
    int status = emit(out, arguments->common.output);
    for (int gate = 0; gate < GATES; gate++)
        if (!passes(diff, gate, arguments->allowances[gate]))
            status = EXIT_BAD_INPUT;
    return status;
}

static int compare(const struct arguments *arguments, struct sides *sides)
{
    json_t **results = sides->results;
    struct error err;
    if (arguments->second && !(read_saved(arguments->inputs->profile, &results[OLD], &err) &&
                               read_saved(arguments->second, &results[NEW], &err)))
        return fail(&err);
    if (!check_usage(arguments, results, &err))
        return fail_usage(&err);
    if (!run_sides(arguments, sides, &err))
        return fail(&err);
    const struct decision_source sources[] = {source_of(sides, OLD), source_of(sides, NEW)};
    g_autoptr(Diff) diff = diff_new(results, sources);
    return report(arguments, diff);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(GPtrArray) new_programs = g_ptr_array_new();
    struct arguments arguments = {.inputs = &inputs,
                                  .new_programs = new_programs,
                                  .common = {.most_policies = 2,
                                             .formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV,
                                             .top_help = "how many rows each table of the text shows (10)",
                                             .top = 10}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct sides sides = {0};
    int status = compare(&arguments, &sides);
    sides_clear(&sides);
    return status;
}

const struct command command_diff = {.name = "diff",
                                     .summary = "show where two runs differ in size, calls and decisions",
                                     .rank = 46,
                                     .run = run};
