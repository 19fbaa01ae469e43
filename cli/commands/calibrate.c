#include "callgraph/support/file.h"
#include "callgraph/text_size.h"
#include "cli/arguments/inputs.h"
#include "notebooks-export/results/run.h"
#include "sim/calibration.h"

#include <string.h>

struct arguments {
    struct inputs *inputs;
    GPtrArray *measured;
    const char *baseline, *output;
    enum format format;
};

enum { OPTION_MEASURED = 0x100, OPTION_BASELINE, OPTION_FORMAT };

static const struct argp_option options[] = {
    {"measured", OPTION_MEASURED, "SIZE[,COST]", 0,
     "a real build, one for each --policy in order: the binary or its .text bytes, then perhaps its "
     "instructions, cycles or time",
     0},
    {"baseline", OPTION_BASELINE, "SIZE[,COST]", 0, "the same for a build without a profile", 0},
    {"output", 'o', "FILE", 0, "the calibration to write, for --calibration", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
    {0},
};

static void check_arguments(const struct arguments *arguments, const struct argp_state *state)
{
    bool only_baseline = arguments->baseline && !arguments->inputs->specs->len && !arguments->measured->len;
    if (!only_baseline && arguments->measured->len != arguments->inputs->settings->len)
        argp_error(state, "give one --measured for each --policy, or one for LLVM's default");
    else if (!arguments->output)
        argp_error(state, "give a file to write with -o");
    else if (arguments->inputs->calibration)
        argp_error(state, "--calibration has no place here: give all the builds at once");
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_MEASURED)
        g_ptr_array_add(arguments->measured, argument);
    else if (key == OPTION_BASELINE)
        arguments->baseline = argument;
    else if (key == 'o')
        arguments->output = argument;
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON);
    else if (key == ARGP_KEY_END)
        check_arguments(arguments, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE --measured SIZE[,COST] -o FILE",
    "Anchors the estimates to your own real builds, and reports what that gains.\v"
    "Examples:\n"
    "  inlinesim calibrate app.afdo --program app.json --measured ./app -o app.cal\n"
    "  inlinesim calibrate app.afdo --program app.json -o app.cal \\\n"
    "      --policy llvm --measured 404000,440e6 \\\n"
    "      --policy llvm:hot-percentile=90 --measured 333000,462e6\n"
    "  inlinesim run app.afdo --program app.json --calibration app.cal",
    .children = inputs_children};

static bool positive_number(char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(g_strstrip(text), &end);
    return !*end && isfinite(*value) && *value > 0;
}

static bool read_measure(const char *typed, struct measured_build *build, struct error *err)
{
    if (g_regex_match_simple("^\\s*\\d{1,3}(,\\d{3})+\\s*$", typed, G_REGEX_RAW, 0))
        return error_set(
            err, "\"%s\" may be one number or two; write bytes without commas, and a cost as in 440.0",
            typed);
    g_autofree char *size = g_strdup(typed);
    char *comma = g_file_test(typed, G_FILE_TEST_EXISTS) ? NULL : strrchr(size, ',');
    if (comma) {
        *comma = '\0';
        if (!positive_number(comma + 1, &build->cost))
            return error_set(err, "the cost in \"%s\" must be a number above 0", typed);
    }
    if (positive_number(size, &build->bytes))
        return (build->bytes >= 1 && build->bytes <= 1e12) || error_set(err, "%s is no size in bytes", size);
    uint64_t bytes = 0;
    bool ok = elf_text_size(size, &bytes, err);
    build->bytes = (double)bytes;
    return ok;
}

static bool simulate(const struct arguments *arguments, struct testbed *testbed, GArray *builds,
                     struct error *err)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    for (guint i = 0; i < arguments->measured->len + (arguments->baseline != NULL); i++) {
        bool baseline = i == arguments->measured->len;
        struct measured_build build = {0};
        if (!read_measure(baseline ? arguments->baseline : arguments->measured->pdata[i], &build, err) ||
            (!baseline && !runner_run(runner, inputs_setting(arguments->inputs, i), err)))
            return false;
        build.terms = baseline ? testbed->baseline : runner->terms;
        g_array_append_val(builds, build);
    }
    return true;
}

static json_t *describe(const struct arguments *arguments, struct testbed *testbed, const GArray *builds)
{
    const struct measured_build *all = ELEMENTS(builds, struct measured_build);
    json_t *rows = json_array();
    for (guint i = 0; i < builds->len; i++) {
        g_autofree char *name = i < arguments->measured->len
                                    ? setting_spec(inputs_setting(arguments->inputs, i))
                                    : g_strdup("no profile");
        struct calibration_errors errors = calibration_errors(testbed, all, builds->len, i);
        json_array_append_new(rows,
                              json_pack("{so so so so so}", "build", json_text(name), "text_bytes",
                                        json_figure(all[i].bytes), "error_before", json_figure(errors.before),
                                        "error_after", json_figure(errors.after), "error_left_out",
                                        json_figure(errors.left_out)));
    }
    return rows;
}

static void write_text(GString *out, const struct testbed *testbed, const json_t *rows)
{
    static const struct column columns[] = {{"build", "build", CELL_TEXT},
                                            {"text_bytes", "real .text", CELL_COUNT},
                                            {"error_before", "error before", CELL_CHANGE},
                                            {"error_after", "after", CELL_CHANGE},
                                            {"error_left_out", "left out", CELL_CHANGE},
                                            {0}};
    result_describe_inputs(out, testbed);
    g_string_append_c(out, '\n');
    table_text(out, columns, rows, display_for_output(false));
    g_string_append_printf(
        out,
        "\nleft out: when calibrated on the other builds alone, which is what to expect of a new one.\n"
        "Sizes are scaled by %.3f; changes from LLVM's default by %.2f in size and %.2f in speed.\n",
        testbed->model.size_scale, testbed->model.size_gain, testbed->model.speed_gain);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {.most_policies = UINT32_MAX};
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    struct arguments arguments = {&inputs, measured, .format = FORMAT_TEXT};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    g_autoptr(GArray) builds = ARRAY_OF(struct measured_build);
    if (!testbed || !simulate(&arguments, testbed, builds, &err))
        return fail(&err);
    json_auto_t *rows = describe(&arguments, testbed, builds);
    calibration_fit(testbed, ELEMENTS(builds, struct measured_build), builds->len);
    g_autoptr(GString) file = calibration_print(testbed, builds->len);
    if (!file_write(arguments.output, file->str, file->len, &err))
        return fail(&err);

    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON) {
        json_t *object = result_header(testbed, "calibrate");
        json_object_set(object, "builds", rows);
        json_append(out, object);
    } else {
        write_text(out, testbed, rows);
    }
    return emit(out, NULL);
}

const struct command command_calibrate = {"calibrate", "anchor the estimates to your own real builds", 75,
                                          run};
