#include "callgraph/elf/file.h"

#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "notebooks-export/results/calibrate.h"
#include "sim/calibration/calibration.h"

#include <string.h>

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    GPtrArray *measured;
    const char *baseline;
};

enum { OPTION_MEASURED = 0x100, OPTION_BASELINE };

static const struct argp_option options[] = {
    {"measured", OPTION_MEASURED, "SIZE[,COST]", 0,
     "a real build, one for each --policy in order: the binary or its .text bytes, then perhaps its "
     "instructions, cycles or time",
     0},
    {"baseline", OPTION_BASELINE, "SIZE[,COST]", 0, "the same for a build without a profile", 0},
    {0},
};

static void check_arguments(const struct arguments *arguments, const struct argp_state *state)
{
    bool only_baseline = arguments->baseline && !arguments->inputs->specs->len && !arguments->measured->len;
    if (!only_baseline && arguments->measured->len != arguments->inputs->settings->len)
        argp_error(state, "give one --measured for each --policy, or one for LLVM's default");
    else if (!arguments->common.output)
        argp_error(state, "give a file to write with -o");
    else if (arguments->inputs->calibration)
        argp_error(state, "--calibration has no place here: give all the builds at once");
}

/* The SIZE of SIZE[,COST], which may be a path with a comma of its own. To be freed. */
static char *size_part(const char *typed)
{
    const char *comma = g_file_test(typed, G_FILE_TEST_EXISTS) ? NULL : strrchr(typed, ',');
    return comma ? g_strndup(typed, (size_t)(comma - typed)) : g_strdup(typed);
}

static char *guard_measure(char *typed)
{
    g_autofree char *size = size_part(typed);
    guard_input(g_strstrip(size));
    return typed;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_MEASURED)
        g_ptr_array_add(arguments->measured, guard_measure(argument));
    else if (key == OPTION_BASELINE)
        arguments->baseline = guard_measure(argument);
    else if (key == ARGP_KEY_END)
        check_arguments(arguments, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE --measured SIZE[,COST] -o FILE",
    .doc = "Anchors the estimates to your own real builds, and reports what that gains.\v"
           "Examples:\n"
           "  inlinesim calibrate app.afdo --program app.json --measured ./app -o app.cal\n"
           "  inlinesim calibrate app.afdo --program app.json -o app.cal \\\n"
           "      --policy llvm --measured 404000,440e6 \\\n"
           "      --policy llvm:hot-percentile=90 --measured 333000,462e6\n"
           "  inlinesim run app.afdo --program app.json --calibration app.cal"};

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
    g_autofree char *size = size_part(typed), *cost = g_strdup(typed + strlen(size));
    if (*cost && !positive_number(cost + 1, &build->cost))
        return error_set(err, "the cost in \"%s\" must be a number above 0", typed);
    if (positive_number(size, &build->bytes))
        return (build->bytes >= 1 && build->bytes <= 1e12) || error_set(err, "%s is no size in bytes", size);
    uint64_t bytes = 0;
    bool ok = elf_text_size(size, &bytes, err);
    build->bytes = (double)bytes;
    return ok;
}

static bool simulate(const struct arguments *arguments, struct testbed *testbed, MeasuredBuildArray *builds,
                     struct error *err)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    for (guint i = 0; i < arguments->measured->len + (arguments->baseline ? 1 : 0); i++) {
        bool baseline = i == arguments->measured->len;
        struct measured_build build = {0};
        if (!read_measure(baseline ? arguments->baseline : arguments->measured->pdata[i], &build, err) ||
            (!baseline && !runner_run(runner, inputs_setting(arguments->inputs, i), err)))
            return false;
        build.terms = baseline ? testbed->baseline : runner->terms;
        array_push(builds, build);
    }
    return true;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    struct arguments arguments = {.inputs = &inputs,
                                  .measured = measured,
                                  .common = {.most_policies = UINT32_MAX,
                                             .formats = FORMAT_TEXT | FORMAT_JSON,
                                             .output_help = "the calibration to write, for --calibration"}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    g_autoptr(MeasuredBuildArray) builds = array_new(MeasuredBuildArray);
    if (!testbed || !simulate(&arguments, testbed, builds, &err))
        return fail(&err);
    json_auto_t *rows = calibration_rows(testbed, builds, inputs_setting(&inputs, 0), measured->len);
    calibration_fit(testbed, builds->at, builds->len);
    g_autoptr(GString) file = calibration_print(testbed, builds->len);
    if (!guard_write(arguments.common.output, file->str, file->len, &err))
        return fail(&err);

    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, result_with_rows(testbed, "calibrate", "builds", rows));
    else
        calibration_text(out, testbed, rows, display_for_output(false));
    return emit(out, NULL);
}

const struct command command_calibrate = {
    .name = "calibrate", .summary = "anchor the estimates to your own real builds", .rank = 75, .run = run};
