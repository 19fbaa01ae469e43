#include "notebooks-export/results/tune.h"
#include "callgraph/support/file.h"
#include "cli/arguments/inputs.h"
#include "cli/export_files.h"
#include "cli/finalists.h"
#include "cli/progress.h"
#include "sim/batch.h"

#include <string.h>

enum { BUILD_LIMIT = 200, POINT_LIMIT = 100000, JOB_LIMIT = 1024 };

struct arguments {
    struct inputs *inputs;
    struct tune_options tune;
    struct finals finals;
    unsigned points;
    bool has_goal, flags_only;
    enum format format;
};

enum {
    OPTION_GOAL = 0x100,
    OPTION_MAX_BLOAT,
    OPTION_TOLERANCE,
    OPTION_CONFIRM,
    OPTION_BUILDS,
    OPTION_TIMEOUT,
    OPTION_FLAGS_ONLY,
    OPTION_ALLOW_ACCURATE,
    OPTION_POINTS,
    OPTION_OUT,
    OPTION_FORMAT,
};

static const struct argp_option options[] = {
    {"goal", OPTION_GOAL, "GOAL", 0,
     "size: the smallest that is no slower than LLVM's default; speed: the fastest within --max-bloat", 0},
    {"max-bloat", OPTION_MAX_BLOAT, "PERCENT", 0,
     "most growth over a build without a profile (that of LLVM's default)", 0},
    {"tolerance", OPTION_TOLERANCE, "PERCENT", 0,
     "by how much a result may be slower, or larger, than its limit (0)", 0},
    {"confirm", OPTION_CONFIRM, "COMMAND", 0,
     "your build and benchmark; it gets a flags file in $INLINESIM_FLAGS, and prints size and cost on its "
     "last line",
     0},
    {"builds", OPTION_BUILDS, "N", 0, "how often to run it, LLVM's default included (8)", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0,
     "for one run of it (ten times the longest so far, and at least 60)", 0},
    {"flags-only", OPTION_FLAGS_ONLY, NULL, 0, "keep to results that need no new profile", 0},
    {"allow-accurate", OPTION_ALLOW_ACCURATE, NULL, 0,
     "try profile-sample-accurate, which takes unsampled code as cold", 0},
    {"points", OPTION_POINTS, "N", 0, "settings to simulate (500)", 0},
    {"jobs", 'j', "N", 0, "threads (one for each processor)", 0},
    {"out", OPTION_OUT, "DIR", 0, "the folder for clang.flags and the rest", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
    {0},
};

static double parse_value(const struct argp_state *state, const struct param *param, const char *text)
{
    double value = 0;
    struct error err;
    if (!param_parse(param, text, &value, &err))
        argp_error(state, "%s", err.message);
    return value;
}

static double parse_percent(const struct argp_state *state, const char *option, const char *text,
                            double least)
{
    return parse_value(state, &(struct param){option, PARAM_REAL, 0, least, 1e6, .help = "in percent"},
                       text) /
           100;
}

static void check_arguments(const struct argp_state *state, const struct arguments *arguments)
{
    if (!arguments->has_goal)
        argp_error(state, "give --goal size or --goal speed");
    if (!arguments->finals.folder)
        argp_error(state, "give a folder with --out");
    if (!arguments->finals.command && (arguments->finals.builds || arguments->finals.timeout))
        argp_error(state, "--builds and --timeout go with --confirm");
    for (guint i = 0; i < arguments->inputs->settings->len; i++) {
        const struct setting *setting = inputs_setting(arguments->inputs, i);
        g_autofree char *spec = setting_spec(setting);
        if (arguments->flags_only && setting_needs_profile(setting))
            argp_error(state, "%s needs a new profile, which --flags-only rules out", spec);
        if (setting->values[P_CLEANUP] == 0)
            argp_error(state, "no real build has cleanup=0");
    }
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    static const char *const goals[] = {[GOAL_SIZE] = "size", [GOAL_SPEED] = "speed", NULL};
    struct arguments *arguments = state->input;
    arguments->has_goal |= key == OPTION_GOAL;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else if (key == OPTION_GOAL)
        arguments->tune.goal =
            (enum goal)parse_value(state, &(struct param){"--goal", PARAM_WORD, .words = goals}, argument);
    else if (key == OPTION_MAX_BLOAT)
        arguments->tune.max_bloat = parse_percent(state, "--max-bloat", argument, -99);
    else if (key == OPTION_TOLERANCE)
        arguments->tune.tolerance = parse_percent(state, "--tolerance", argument, 0);
    else if (key == OPTION_CONFIRM)
        arguments->finals.command = argument;
    else if (key == OPTION_BUILDS)
        arguments->finals.builds = parse_count(state, "--builds", argument, 2, BUILD_LIMIT);
    else if (key == OPTION_TIMEOUT)
        arguments->finals.timeout = parse_count(state, "--timeout", argument, 1, INT32_MAX);
    else if (key == OPTION_FLAGS_ONLY)
        arguments->flags_only = true;
    else if (key == OPTION_ALLOW_ACCURATE)
        arguments->tune.allow_accurate = true;
    else if (key == OPTION_POINTS)
        arguments->points = parse_count(state, "--points", argument, 10, POINT_LIMIT);
    else if (key == 'j')
        arguments->tune.jobs = parse_count(state, "--jobs", argument, 1, JOB_LIMIT);
    else if (key == OPTION_OUT)
        arguments->finals.folder = argument;
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON);
    else if (key == ARGP_KEY_END)
        check_arguments(state, arguments);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "PROFILE --goal size|speed --out DIR",
    "Searches policies and parameters for a better build than LLVM's default, and writes its flags. "
    "--policy narrows the search, and a parameter that you set stays as it is.\v"
    "Examples:\n"
    "  inlinesim tune app.afdo --program dumps/ --goal size --out tuned\n"
    "  inlinesim tune app.afdo --program dumps/ --goal speed --max-bloat 30 \\\n"
    "      --confirm ./build-and-measure --out tuned\n"
    "  clang @tuned/clang.flags ...",
    .children = inputs_children};

/* Unless some are named, every policy with the user's common values; `llvm` stands for the one that it picks.
 */
static GArray *choose_bases(const struct arguments *arguments, const struct testbed *testbed)
{
    if (arguments->inputs->specs->len)
        return g_array_copy(arguments->inputs->settings);
    const double *given = inputs_setting(arguments->inputs, 0)->values;
    struct rules rules = rules_resolve(testbed->graph, given);
    const struct policy *picked = rules_flag(&rules, P_PRIORITIZED) ? &policy_priority : &policy_replay;
    GArray *bases = ARRAY_OF(struct setting);
    for (const struct policy *const *policy = policies; *policy; policy++) {
        struct setting base = setting_default(*policy);
        memcpy(base.values, given, COMMON_PARAM_COUNT * sizeof *given);
        if (*policy != picked && !(arguments->flags_only && setting_needs_profile(&base)))
            g_array_append_val(bases, base);
    }
    return bases;
}

static bool on_point(void *progress)
{
    progress_step(progress);
    return !interrupted();
}

/* With real builds, half of the points wait for what those will teach. */
static bool search(struct tuner *tuner, struct arguments *arguments, struct error *err)
{
    struct finals *finals = &arguments->finals;
    finals->builds = finals->builds ? finals->builds : 8;
    finals->points = finals->command ? arguments->points / 2 / (finals->builds - 1) : 0;
    size_t first = arguments->points - (finals->points * (finals->builds - 1));
    struct progress *progress = tuner->options.data;
    *progress = progress_start(first, true);
    interruption_watch();
    tuner_search(tuner, first);
    progress_end(progress);
    interruption_obey();
    *progress = progress_start(0, false);
    return !finals->command || finals_run(tuner, finals, err);
}

static int hand_over(struct tuner *tuner, uint32_t winner, const struct arguments *arguments,
                     const char *shown_folder)
{
    struct error err;
    const char *folder = arguments->finals.folder;
    struct setting setting = tuner_candidate(tuner, winner)->setting, bet = setting;
    bet.values[P_SAMPLE_ACCURATE] = 1;
    struct totals accurate;
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    if (!batch_run(tuner->testbed, &bet, &accurate, 1, 1, &err) || !runner_run(runner, &setting, &err))
        return fail(&err);
    bool offer = !tuner->options.allow_accurate && setting.values[P_SAMPLE_ACCURATE] == 0;
    json_auto_t *result = tune_json(tuner, winner, offer ? &accurate : NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    json_append(out, json_incref(result));
    g_autofree char *record = g_build_filename(folder, "tune.json", NULL);
    g_autoptr(Export) export = export_new(runner, false);
    if (!file_write(record, out->str, out->len, &err) || !export_write(export, runner, folder, false, &err))
        return fail(&err);
    if (arguments->format == FORMAT_TEXT) {
        result_describe_inputs(g_string_truncate(out, 0), tuner->testbed);
        tune_text(out, result, display_for_output(true));
        export_describe(out, export, shown_folder);
    }
    return emit(out, NULL);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {.most_policies = UINT32_MAX};
    struct progress progress;
    struct arguments arguments = {&inputs,
                                  {.max_bloat = NAN, .on_point = on_point, .data = &progress},
                                  .points = 500,
                                  .format = FORMAT_TEXT};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    const char *shown_folder = arguments.finals.folder;
    g_autofree char *folder = testbed ? folder_prepare(shown_folder, &err) : NULL;
    if (!folder)
        return fail(&err);
    arguments.finals.folder = folder;
    arguments.tune.will_build = arguments.finals.command != NULL;
    g_autoptr(GArray) bases = choose_bases(&arguments, testbed);
    g_autoptr(Tuner) tuner =
        tuner_new(testbed, ELEMENTS(bases, struct setting), bases->len, &arguments.tune, &err);
    bool ok = tuner && search(tuner, &arguments, &err);
    uint32_t winner = ok ? tuner_choose(tuner) : NONE;
    if (ok && winner == NONE)
        error_format(&err, NULL, 0,
                     "no setting that was tried meets the goal within --max-bloat %g; `inlinesim sweep` "
                     "shows what is in reach",
                     arguments.tune.max_bloat * 100);
    if (winner != NONE && interrupted())
        warn("interrupted; this is the best of the builds so far");
    int status = winner == NONE ? fail(&err) : hand_over(tuner, winner, &arguments, shown_folder);
    interruption_obey();
    return status;
}

const struct command command_tune = {"tune", "search for a smaller or faster build, and write its flags", 40,
                                     run};
