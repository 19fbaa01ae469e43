#include "notebooks-export/results/tune.h"

#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/confirm/builds.h"
#include "cli/folder/export_files.h"
#include "cli/folder/portable_paths.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "notebooks-export/results/export.h"
#include "notebooks-export/review/review.h"
#include "sim/batch.h"
#include "sim/report/saved_tuning.h"

enum { USUAL_BUILDS = 8, BUILD_LIMIT = 200, POINT_LIMIT = 100000 };
/* Instruction counts move by this much with the alignment of the stack alone. */
#define RUN_TOLERANCE 0.001

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    struct tune_options tune;
    struct builds builds;
    struct out_folder *out;
    GPtrArray *runs;
    unsigned points, call_runs, parallel;
    bool has_goal, flags_only;
};

enum {
    OPTION_GOAL = 0x100,
    OPTION_MAX_BLOAT,
    OPTION_TOLERANCE,
    OPTION_RUN,
    OPTION_COST,
    OPTION_OUTPUT_VARIES,
    OPTION_CONFIRM,
    OPTION_BUILDS,
    OPTION_PARALLEL,
    OPTION_LAUNCHER,
    OPTION_TIMEOUT,
    OPTION_FLAGS_ONLY,
    OPTION_ALLOW_ACCURATE,
    OPTION_POINTS,
    OPTION_BY_CALL,
    OPTION_OUT,
};

static const struct argp_option options[] = {
    {"goal", OPTION_GOAL, "GOAL", 0,
     "size: the smallest that is no slower than LLVM's default; speed: the fastest within --max-bloat", 0},
    {"max-bloat", OPTION_MAX_BLOAT, "PERCENT", 0,
     "most growth over a build without a profile (that of LLVM's default)", 0},
    {"tolerance", OPTION_TOLERANCE, "PERCENT", 0,
     "by how much a result may be slower, or larger, than its limit (0; with --run, 0.1)", 0},
    {"run", OPTION_RUN, "COMMAND", 0,
     "a workload, which starts the program as $INLINESIM_RUN; the study's command then builds each finalist. "
     "It must print or write its result, by which builds are checked. May be repeated",
     0},
    {"cost", OPTION_COST, "COST", 0, "what --run measures: instructions (the default) or time", 0},
    {"output-varies", OPTION_OUTPUT_VARIES, NULL, 0,
     "check only the workload's exit status, and not that it prints and writes what it does with LLVM's "
     "default",
     0},
    {"confirm", OPTION_CONFIRM, "COMMAND", 0,
     "in place of --run, your own build and benchmark; it gets a flags file in $INLINESIM_FLAGS, and prints "
     "size and cost on its "
     "last line",
     0},
    {"builds", OPTION_BUILDS, "N", 0, "how many real builds to make, LLVM's default included (8)", 0},
    {"parallel", OPTION_PARALLEL, "N", 0, "how many of them to make at once (1)", 0},
    {"launcher", OPTION_LAUNCHER, "COMMAND", 0, "what starts each of them, such as 'srun -c 32'", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0,
     "for one of them (ten times the longest so far, and at least 60)", 0},
    {"flags-only", OPTION_FLAGS_ONLY, NULL, 0, "keep to results that need no new profile", 0},
    {"allow-accurate", OPTION_ALLOW_ACCURATE, NULL, 0,
     "try profile-sample-accurate, which takes unsampled code as cold", 0},
    {"points", OPTION_POINTS, "N", 0, "settings to simulate (500)", 0},
    {"by-call", OPTION_BY_CALL, "N", 0,
     "simulations for the search that forces and vetoes single calls (twice --points; 0 with --policy or a "
     "max-bloat parameter)",
     0},
    {"out", OPTION_OUT, "DIR", 0,
     "the folder for inlinesim.cmake and the rest: a new one, or an earlier result, which is replaced", 0},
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
    return parse_value(state, &(struct param){option, PARAM_REAL, 0, least, 1e6, .percent = true}, text) /
           100;
}

static bool will_build(const struct arguments *arguments)
{
    return arguments->builds.command || arguments->runs->len;
}

static void check_arguments(const struct argp_state *state, const struct arguments *arguments)
{
    if (!arguments->has_goal)
        argp_error(state, "give --goal size or --goal speed");
    if (!arguments->builds.folder)
        argp_error(state, "give a folder with --out");
    if (!will_build(arguments) && (arguments->builds.count || arguments->builds.timeout))
        argp_error(state, "--builds and --timeout go with --confirm or --run");
    if (!will_build(arguments) && (arguments->parallel > 1 || arguments->builds.launcher))
        argp_error(state, "--parallel and --launcher go with --confirm or --run");
    if (arguments->flags_only && arguments->call_runs && arguments->call_runs != NONE)
        argp_error(state, "--by-call needs a new profile, which --flags-only rules out");
    if (arguments->builds.command && arguments->runs->len)
        argp_error(state, "give --run or --confirm, not both");
    if (!arguments->runs->len && (arguments->builds.trials.timed || arguments->builds.trials.output_varies))
        argp_error(state, "--cost time and --output-varies go with --run");
    if (arguments->runs->len && !study_recorded_build(arguments->inputs->study))
        argp_error(state, "--run needs a study from `inlinesim record`, which says how to build the program; "
                          "without one, measure builds with --confirm");
    for (guint i = 0; i < arguments->inputs->settings->len; i++) {
        const struct setting *setting = inputs_setting(arguments->inputs, i);
        g_autofree char *spec = setting_spec(setting);
        if (arguments->flags_only && setting_needs_profile(setting))
            argp_error(state, "%s needs a new profile, which --flags-only rules out", spec);
        if (setting->values[P_CGSCC] == 0)
            argp_error(state, "no real build has cleanup=0");
    }
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    static const char *const goals[] = {[GOAL_SIZE] = "size", [GOAL_SPEED] = "speed", NULL};
    static const char *const costs[] = {"instructions", "time", NULL};
    struct arguments *arguments = state->input;
    arguments->has_goal |= key == OPTION_GOAL;
    if (key == OPTION_GOAL)
        arguments->tune.goal =
            (enum goal)parse_value(state, &(struct param){"--goal", PARAM_WORD, .words = goals}, argument);
    else if (key == OPTION_MAX_BLOAT)
        arguments->tune.max_bloat = parse_percent(state, "--max-bloat", argument, -99);
    else if (key == OPTION_TOLERANCE)
        arguments->tune.tolerance = parse_percent(state, "--tolerance", argument, 0);
    else if (key == OPTION_RUN)
        g_ptr_array_add(arguments->runs, argument);
    else if (key == OPTION_COST)
        arguments->builds.trials.timed =
            parse_value(state, &(struct param){"--cost", PARAM_WORD, .words = costs}, argument) > 0;
    else if (key == OPTION_OUTPUT_VARIES)
        arguments->builds.trials.output_varies = true;
    else if (key == OPTION_CONFIRM)
        arguments->builds.command = guard_input(argument);
    else if (key == OPTION_BUILDS)
        arguments->builds.count = parse_count(state, "--builds", argument, 2, BUILD_LIMIT);
    else if (key == OPTION_PARALLEL)
        arguments->parallel = parse_count(state, "--parallel", argument, 1, BUILD_LIMIT);
    else if (key == OPTION_LAUNCHER)
        arguments->builds.launcher = arguments->builds.trials.launcher = guard_input(argument);
    else if (key == OPTION_TIMEOUT)
        arguments->builds.timeout = parse_count(state, "--timeout", argument, 1, INT32_MAX);
    else if (key == OPTION_FLAGS_ONLY)
        arguments->flags_only = true;
    else if (key == OPTION_ALLOW_ACCURATE)
        arguments->tune.allow_accurate = true;
    else if (key == OPTION_POINTS)
        arguments->points = parse_count(state, "--points", argument, 10, POINT_LIMIT);
    else if (key == OPTION_BY_CALL)
        arguments->call_runs = parse_count(state, "--by-call", argument, 0, POINT_LIMIT);
    else if (key == OPTION_OUT)
        arguments->builds.folder = argument;
    else if (key == ARGP_KEY_END)
        check_arguments(state, arguments);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "STUDY|PROFILE --goal size|speed --out DIR",
    .doc = "Searches policies and parameters for a better build than LLVM's default, and writes its flags. "
           "--policy narrows the search, and a parameter that you set stays as it is. Real builds start with "
           "LLVM's default and the first --policy as you give it. A file on standard input reaches every run "
           "of --run and --confirm; a run that reads a pipe or a terminal is refused.\v"
           "Examples:\n"
           "  inlinesim tune study --goal size --run '$INLINESIM_RUN in.txt' --out tuned\n"
           "  inlinesim tune app.afdo --program dumps/ --goal size --out tuned\n"
           "  inlinesim tune app.afdo --program dumps/ --goal speed --max-bloat 30 \\\n"
           "      --confirm ./build-and-measure --out tuned\n"
           "  clang @tuned/clang.flags ..."};

static bool on_point(void *progress)
{
    progress_step(progress);
    return !interrupted();
}

/* The search by call ends with the policy `listed`, so it waits to be asked if the user has narrowed the
 * choice. */
static size_t call_runs_of(const struct arguments *arguments)
{
    const struct inputs *inputs = arguments->inputs;
    if (arguments->call_runs != NONE)
        return arguments->call_runs;
    bool narrowed =
        arguments->flags_only || inputs->specs->len || !isnan(inputs_setting(inputs, 0)->values[P_MAX_BLOAT]);
    return narrowed ? 0 : 2 * (size_t)arguments->points;
}

static bool search(struct tuner *tuner, struct arguments *arguments, struct error *err)
{
    const struct schedule schedule = {.points = arguments->points,
                                      .builds = arguments->builds.count,
                                      .call_runs = call_runs_of(arguments),
                                      .parallel = arguments->parallel,
                                      .build = builds_make,
                                      .measure = builds_measure,
                                      .functions = builds_functions,
                                      .stopped = interrupted,
                                      .data = &arguments->builds};
    struct progress *progress = tuner->options.data;
    *progress = progress_start(schedule_first_points(&schedule), true);
    interruption_watch();
    schedule_search(&schedule, tuner);
    progress_end(progress);
    if (interrupted())
        return error_set(err, "interrupted");
    *progress = progress_start(0, false);
    return !schedule.builds || schedule_run_builds(&schedule, tuner, err);
}

static int hand_over(struct tuner *tuner, uint32_t winner, const struct arguments *arguments,
                     const char *shown_folder)
{
    struct error err;
    g_autofree char *named = portable_path(shown_folder);
    struct setting setting = tuner_candidate(tuner, winner)->setting, with_accurate = setting;
    with_accurate.values[P_SAMPLE_ACCURATE] = 1;
    struct totals accurate;
    g_auto(Review) review = {0};
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    if (!batch_run(tuner->testbed, &with_accurate, &accurate, 1, 1, &err) ||
        !runner_run(runner, &setting, &err) || !review_make(&review, tuner, winner, &err))
        return fail(&err);
    warn_of_run(runner);
    bool offer = !tuner->options.allow_accurate && setting.values[P_SAMPLE_ACCURATE] == 0;
    json_auto_t *result = tune_json(tuner, winner, offer ? &accurate : NULL, named);
    json_object_set_new(result, "review", review_json(&review, tuner->testbed->program));
    const struct builds *builds = &arguments->builds;
    if (arguments->runs->len)
        json_object_update_new(result,
                               json_pack("{ss sO}", "cost", builds->trials.timed ? "time" : "instructions",
                                         "timings", builds->timings));
    portable_tuning(result);
    g_autoptr(GString) out = g_string_new(NULL);
    json_append(out, json_incref(result));
    g_autoptr(GTree) files = out_files_new();
    out_files_add_text(files, TUNING_FILE, out->str);
    g_autoptr(Export) export = export_new(runner, false);
    const struct export_request request = {runner, builds->study, builds->folder, shown_folder, false};
    if (!export_add_files(files, export, &request, &err) || !out_folder_replace(arguments->out, files, &err))
        return fail(&err);
    if (arguments->common.format == FORMAT_TEXT) {
        result_describe_inputs(g_string_truncate(out, 0), tuner->testbed);
        tune_text(out, result, display_for_output(true));
        review_text(out, json_object_get(result, "review"), display_for_output(arguments->inputs->raw_names));
        export_describe(out, export, builds->study, shown_folder);
    }
    return emit(out, NULL);
}

/* It fails if a file there that may be written is an input. */
static bool prepare_folder(struct arguments *arguments, struct error *err)
{
    struct builds *builds = &arguments->builds;
    if (!export_check(builds->folder, builds->testbed->profile, arguments->flags_only, err) ||
        !builds_check(builds, arguments->flags_only, err))
        return false;
    builds->folder = arguments->out->path;
    builds->out = arguments->out;
    return true;
}

static bool start_trials(struct arguments *arguments, struct error *err)
{
    struct builds *builds = &arguments->builds;
    builds->for_speed = arguments->tune.goal == GOAL_SPEED;
    builds->trials.runs = arguments->runs;
    builds->trials.turning_point = builds->for_speed ? 0 : log1p(arguments->tune.tolerance);
    if (arguments->runs->len)
        trials_adopt_variables(arguments->inputs->study);
    return !arguments->runs->len || trials_start(&builds->trials, builds->study, builds->folder,
                                                 MIN(arguments->parallel, builds->count), err);
}

static int tune(struct arguments *arguments, const char *shown_folder)
{
    const struct inputs *inputs = arguments->inputs;
    struct testbed *testbed = arguments->builds.testbed;
    struct error err;
    g_autoptr(GArray) bases = inputs->specs->len
                                  ? g_array_copy(inputs->settings)
                                  : tune_bases(testbed, inputs_setting(inputs, 0), arguments->flags_only);
    g_autoptr(Tuner) tuner =
        tuner_new(testbed, ELEMENTS(bases, struct setting), bases->len, &arguments->tune, &err);
    bool ok = tuner && search(tuner, arguments, &err);
    uint32_t winner = ok ? tuner_choose(tuner) : NONE;
    if (ok && winner == NONE && isnan(arguments->tune.max_bloat))
        error_format(
            &err, NULL, 0,
            "LLVM's default breaks max-frame, and nothing that keeps to it met the goal; raise --tolerance");
    else if (ok && winner == NONE)
        error_format(&err, NULL, 0,
                     "no setting that was tried meets the goal within --max-bloat %g; `inlinesim sweep` "
                     "shows what is in reach",
                     arguments->tune.max_bloat * 100);
    if (winner != NONE && interrupted())
        warn("interrupted; this is the best of the builds so far");
    return winner == NONE ? fail(&err) : hand_over(tuner, winner, arguments, shown_folder);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {.most_policies = UINT32_MAX};
    struct progress progress;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    json_auto_t *timings = json_array();
    struct arguments arguments = {
        .inputs = &inputs,
        .runs = runs,
        .builds.timings = timings,
        .tune = {.max_bloat = NAN, .tolerance = NAN, .on_point = on_point, .data = &progress},
        .points = 500,
        .parallel = 1,
        .call_runs = NONE,
        .common = {.formats = FORMAT_TEXT | FORMAT_JSON, .no_output = true}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    if (will_build(&arguments) && !arguments.builds.count)
        arguments.builds.count = USUAL_BUILDS;
    if (isnan(arguments.tune.tolerance))
        arguments.tune.tolerance = runs->len ? RUN_TOLERANCE : 0;
    arguments.tune.jobs = arguments.common.jobs;
    struct error err;
    const char *shown_folder = arguments.builds.folder;
    g_autoptr(OutFolder) out = arguments.out = export_open_folder(shown_folder, &err);
    g_autoptr(Testbed) testbed = out ? inputs_load(&inputs, &err) : NULL;
    arguments.builds.testbed = testbed;
    if (!testbed || !prepare_folder(&arguments, &err))
        return fail(&err);
    if (program_is_guessed(testbed->program) && !will_build(&arguments)) {
        error_format(&err, NULL, 0,
                     "without the program's IR, sizes are guesses, and no setting can be chosen by them; "
                     "give a study or --program, or measure real builds with --confirm");
        return fail(&err);
    }
    arguments.builds.study = inputs.study;
    arguments.tune.will_build = will_build(&arguments);
    arguments.tune.by_function = runs->len;
    arguments.tune.base_first = inputs.specs->len;
    int status = start_trials(&arguments, &err) ? tune(&arguments, shown_folder) : fail(&err);
    builds_clear(&arguments.builds);
    g_clear_pointer(&out, out_folder_close);
    interruption_obey();
    return status;
}

const struct command command_tune = {.name = "tune",
                                     .summary = "search for a smaller or faster build, and write its flags",
                                     .rank = 40,
                                     .run = run};
