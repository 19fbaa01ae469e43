#include "cli/suite/tune.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/confirm/finished.h"
#include "cli/confirm/hand_over.h"
#include "cli/guard.h"
#include "cli/progress.h"
#include "folder/build_folders.h"
#include "folder/export_files.h"
#include "notebooks-export/table.h"

enum { USUAL_BUILDS = 12, BUILD_LIMIT = 200, POINT_LIMIT = 100000 };
/* Instruction counts move by this much with the alignment of the stack alone. */
#define COUNT_TOLERANCE 0.001
#define TIME_TOLERANCE 0.01
#define MOST_PERCENT 1e6

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    struct tune_options tune;
    struct builds builds;
    struct out_folder *out;
    struct workload_commands runs;
    unsigned points, call_runs, parallel, pick;
    bool has_goal;
};

enum {
    OPTION_GOAL = 0x100,
    OPTION_MAX_BLOAT,
    OPTION_TOLERANCE,
    OPTION_RUN,
    OPTION_WORKLOAD,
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
    OPTION_SEED,
    OPTION_PICK,
    OPTION_OUT,
};

static const struct argp_option options[] = {
    {"goal", OPTION_GOAL, "GOAL", 0,
     "size: the smallest that is as fast as LLVM's default, within --tolerance; speed: the fastest within "
     "--max-bloat",
     0},
    {"max-bloat", OPTION_MAX_BLOAT, "PERCENT", 0,
     "most growth over a build without a profile (that of LLVM's default)", 0},
    {"tolerance", OPTION_TOLERANCE, "PERCENT", 0,
     "by how much a result may be slower, or larger, than its limit (1 for --goal size, and 0 for speed)", 0},
    {"run", OPTION_RUN, "COMMAND", 0,
     "a workload, which starts the program as $INLINESIM_RUN; the study's command then builds each "
     "candidate. "
     "It must print or write its result, by which builds are checked. May be repeated",
     0},
    {"workload", OPTION_WORKLOAD, "NAME[:WEIGHT]", 0, WORKLOAD_OPTION_HELP, 0},
    {"cost", OPTION_COST, "COST", 0,
     "what builds are judged by: time, or instructions (time, unless it is too noisy)", 0},
    {"output-varies", OPTION_OUTPUT_VARIES, NULL, 0,
     "check only the workload's exit status, and not that it prints and writes what it does with LLVM's "
     "default",
     0},
    {"confirm", OPTION_CONFIRM, "COMMAND", 0,
     "in place of --run, your own build and benchmark; it gets a flags file in $INLINESIM_FLAGS, and prints "
     "size and cost on its "
     "last line",
     0},
    {"builds", OPTION_BUILDS, "N", 0,
     "how many real builds to make, LLVM's default and the three rivals included (12)", 0},
    {"parallel", OPTION_PARALLEL, "N", 0, "how many of them to make at once (1)", 0},
    {"launcher", OPTION_LAUNCHER, "COMMAND", 0, "what starts each of them, such as 'srun -c 32'", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0,
     "for one of them (ten times the longest so far, and at least 60)", 0},
    {"flags-only", OPTION_FLAGS_ONLY, NULL, 0,
     "keep to results that need no new profile and no list of functions", 0},
    {"allow-accurate", OPTION_ALLOW_ACCURATE, NULL, 0,
     "try profile-sample-accurate, which takes unsampled code as cold", 0},
    {"points", OPTION_POINTS, "N", 0, "settings to simulate (200)", 0},
    {"by-call", OPTION_BY_CALL, "N", 0,
     "simulations for the search that forces and vetoes single calls (three times --points; 0 with --policy "
     "or a "
     "max-bloat parameter)",
     0},
    {"seed", OPTION_SEED, "N", 0, "for the search's random choices (0)", 0},
    {"pick", OPTION_PICK, "N", 0,
     "make that build of the tune in --out its result, with no search and no build", 0},
    {"out", OPTION_OUT, "DIR", 0,
     "the folder for inlinesim.cmake and the rest: a new one, or an earlier result, which is replaced", 0},
    {0},
};

static bool will_build(const struct arguments *arguments)
{
    return arguments->builds.command || arguments->runs.all->len;
}

static void check_arguments(const struct argp_state *state, const struct arguments *arguments)
{
    commands_parse_end(&arguments->runs, state);
    if (arguments->inputs->suite &&
        (will_build(arguments) || arguments->pick || arguments->call_runs != NONE ||
         arguments->builds.trials.asked == ASKED_INSTRUCTIONS))
        argp_error(state, "a suite is tuned by estimates of time alone, so --run, --confirm, --pick, "
                          "--by-call and --cost take one study");
    if (arguments->pick && (arguments->has_goal || will_build(arguments)))
        argp_error(state,
                   "--pick takes a build that is there, so it goes without --goal, --run and --confirm");
    if (!arguments->has_goal && !arguments->pick)
        argp_error(state, "give --goal size or --goal speed");
    if (!arguments->builds.folder)
        argp_error(state, "give a folder with --out");
    if (!will_build(arguments) && (arguments->builds.count || arguments->builds.timeout))
        argp_error(state, "--builds and --timeout go with --confirm or --run");
    if (!will_build(arguments) && (arguments->parallel > 1 || arguments->builds.launcher))
        argp_error(state, "--parallel and --launcher go with --confirm or --run");
    if (arguments->tune.flags_only && arguments->call_runs && arguments->call_runs != NONE)
        argp_error(state, "--by-call needs a new profile, which --flags-only rules out");
    if (arguments->builds.command && arguments->runs.all->len)
        argp_error(state, "give --run or --confirm, not both");
    if (!arguments->runs.all->len && arguments->builds.trials.output_varies)
        argp_error(state, "--output-varies goes with --run");
    if (arguments->runs.all->len && !study_recorded_build(arguments->inputs->study))
        argp_error(state, "--run needs a study from `inlinesim record`, which says how to build the program; "
                          "without one, measure builds with --confirm");
    for (guint i = 0; i < arguments->inputs->settings->len; i++) {
        const struct setting *setting = inputs_setting(arguments->inputs, i);
        g_autofree char *spec = setting_spec(setting);
        if (arguments->tune.flags_only && setting_needs_profile(setting))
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
        arguments->tune.goal = (enum goal)parse_word(state, "--goal", goals, argument);
    else if (key == OPTION_MAX_BLOAT)
        arguments->tune.max_bloat = parse_percent(state, "--max-bloat", argument, -99, MOST_PERCENT) / 100;
    else if (key == OPTION_TOLERANCE)
        arguments->tune.tolerance = parse_percent(state, "--tolerance", argument, 0, MOST_PERCENT) / 100;
    else if (key == OPTION_RUN)
        commands_parse_run(&arguments->runs, argument);
    else if (key == OPTION_WORKLOAD)
        commands_parse_workload(&arguments->runs, state, argument);
    else if (key == OPTION_COST)
        arguments->builds.trials.asked =
            parse_word(state, "--cost", costs, argument) > 0 ? ASKED_TIME : ASKED_INSTRUCTIONS;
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
        arguments->tune.flags_only = true;
    else if (key == OPTION_ALLOW_ACCURATE)
        arguments->tune.allow_accurate = true;
    else if (key == OPTION_POINTS)
        arguments->points = parse_count(state, "--points", argument, 10, POINT_LIMIT);
    else if (key == OPTION_BY_CALL)
        arguments->call_runs = parse_count(state, "--by-call", argument, 0, POINT_LIMIT);
    else if (key == OPTION_SEED)
        arguments->tune.seed = parse_count(state, "--seed", argument, 0, INT32_MAX);
    else if (key == OPTION_PICK)
        arguments->pick = parse_count(state, "--pick", argument, 1, BUILD_LIMIT);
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
    .args_doc = "STUDY|PROFILE --goal size|speed --out DIR\nSTUDY... --goal size|speed --out DIR",
    .doc = "Searches policies, parameters and each function's level for a better build than LLVM's default, "
           "and writes its flags. "
           "--policy narrows the search, and a parameter that you set stays as it is. Real builds start with "
           "LLVM's default, the first --policy as you give it, and the rivals: no profile, -Oz and -Os. An "
           "interrupted tune goes on when it is run again. A file on standard input reaches every run "
           "of --run and --confirm; a run that reads a pipe or a terminal is refused. Given several studies, "
           "it finds one set of flags for all, by the estimates.\v"
           "Examples:\n"
           "  inlinesim tune study --goal size --run '$INLINESIM_RUN in.txt' --out tuned\n"
           "  inlinesim tune study --pick 7 --out tuned\n"
           "  inlinesim tune app.afdo --program dumps/ --goal size --out tuned\n"
           "  inlinesim tune app.afdo --program dumps/ --goal speed --max-bloat 30 \\\n"
           "      --confirm ./build-and-measure --out tuned\n"
           "  clang @tuned/clang.flags ..."};

static bool on_point(void *progress)
{
    progress_step(progress);
    return !interrupted();
}

/*
 * How many simulations the search by call gets. Its result has the policy `listed`, so it is off by default
 * if the user has narrowed the choice of policies.
 */
static size_t call_runs_of(const struct arguments *arguments)
{
    const struct inputs *inputs = arguments->inputs;
    if (arguments->call_runs != NONE)
        return arguments->call_runs;
    bool narrowed = arguments->tune.flags_only || inputs->specs->len ||
                    !isnan(inputs_setting(inputs, 0)->values[P_MAX_BLOAT]);
    return narrowed ? 0 : 3 * (size_t)arguments->points;
}

static bool search(struct tuner *tuner, struct arguments *arguments, struct error *err)
{
    const struct schedule schedule = {.points = arguments->points,
                                      .builds = arguments->builds.count,
                                      .call_runs = call_runs_of(arguments),
                                      .parallel = arguments->parallel,
                                      .default_alone = arguments->builds.earlier,
                                      .build = builds_make,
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

/* Fails if the tune could overwrite one of its inputs in the folder. */
static bool prepare_folder(struct arguments *arguments, struct error *err)
{
    struct builds *builds = &arguments->builds;
    if (!export_check(builds->folder, builds->testbed->profile, arguments->tune.flags_only, guard_list(),
                      err) ||
        !builds_check(builds, arguments->tune.flags_only, err))
        return false;
    builds->folder = arguments->out->path;
    builds->out = arguments->out;
    return true;
}

/*
 * The options that an interrupted tune must share to be continued: all that decide which builds are made and
 * how they are measured, except their number.
 */
static json_t *request_of(const struct arguments *arguments)
{
    const struct tune_options *tune = &arguments->tune;
    const struct builds *builds = &arguments->builds;
    g_autofree char *script = builds->command ? file_digest(builds->command) : NULL;
    json_t *texts = json_pack(
        "[o s?]", json_text(builds->command ? builds->command : builds->study->build.command), script);
    for (guint i = 0; i < arguments->runs.all->len; i++)
        json_array_append_new(texts, json_text(arguments->runs.all->pdata[i]));
    for (unsigned i = 0; i < arguments->runs.names.len; i++)
        json_array_append_new(texts, json_integer(arguments->runs.of[i].count));
    for (guint i = 0; i < arguments->inputs->settings->len; i++) {
        g_autofree char *spec = setting_spec(inputs_setting(arguments->inputs, i));
        json_array_append_new(texts, json_text(spec));
    }
    return json_pack("{si si so so s[iibbbb] so so*}", "goal", (int)tune->goal, "cost", (int)tune->cost,
                     "tolerance", json_figure(tune->tolerance), "max_bloat", json_figure(tune->max_bloat),
                     "options", (int)builds->trials.asked, (int)tune->seed, tune->allow_accurate,
                     tune->flags_only, tune->by_call, builds->trials.output_varies, "texts", texts,
                     "workloads", workloads_json(&arguments->runs.names));
}

static bool start_builds(struct arguments *arguments, struct error *err)
{
    struct builds *builds = &arguments->builds;
    builds->trials.runs = &arguments->runs;
    if (will_build(arguments)) {
        builds->request = request_of(arguments);
        builds_find_earlier(builds);
    }
    if (arguments->runs.all->len)
        trials_adopt_variables(arguments->inputs->study);
    return !arguments->runs.all->len || trials_start(&builds->trials, builds->study, builds->folder,
                                                     MIN(arguments->parallel, builds->count), err);
}

static struct tuner *new_tuner(const struct arguments *arguments, struct error *err)
{
    const struct inputs *inputs = arguments->inputs;
    struct testbed *testbed = arguments->builds.testbed;
    g_autoptr(SettingArray) bases =
        inputs->specs->len ? array_copy(inputs->settings)
                           : tune_bases(testbed, inputs_setting(inputs, 0), arguments->tune.flags_only);
    return tuner_new(testbed, bases->at, bases->len, &arguments->tune, err);
}

static struct hand_over hand_over_of(const struct arguments *arguments, const char *shown_folder)
{
    return (struct hand_over){&arguments->builds, shown_folder, arguments->common.format == FORMAT_JSON,
                              arguments->inputs->raw_names, .workloads = &arguments->runs.names};
}

static int pick(struct arguments *arguments, const char *shown_folder)
{
    struct error err;
    char *logs = arguments->out->logs =
        g_build_filename(arguments->out->path, own_logs_name(FOLDER_RESULT), NULL);
    json_auto_t *records = finished_read_all(logs);
    const json_t *usual = json_array_get(records, 0), *request = json_object_get(usual, "request"),
                 *picked = json_array_get(records, arguments->pick - 1),
                 *max_bloat = json_object_get(request, "max_bloat");
    if (!json_is_object(json_object_get(picked, "measured"))) {
        error_format(&err, shown_folder, 0,
                     picked ? "build %u failed, so it cannot be the result"
                            : "builds/ has no record of a build %u",
                     arguments->pick);
        return fail(&err);
    }
    struct tune_options *tune = &arguments->tune;
    tune->will_build = true;
    arguments->runs.names = workloads_read(&(struct fields){.path = FINISHED_FILE, .err = &err},
                                           json_object_get(request, "workloads"));
    tune->goal = json_integer_value(json_object_get(request, "goal")) == GOAL_SPEED ? GOAL_SPEED : GOAL_SIZE;
    tune->cost =
        json_integer_value(json_object_get(request, "cost")) == COST_TIME ? COST_TIME : COST_INSTRUCTIONS;
    tune->tolerance = number_in(request, "tolerance");
    tune->max_bloat = json_is_number(max_bloat) ? json_number_value(max_bloat) : NAN;
    if (json_is_object(json_object_get(usual, "symbols")) && study_recorded_build(arguments->inputs->study))
        trials_adopt_variables(arguments->inputs->study);
    g_autoptr(Tuner) tuner = new_tuner(arguments, &err);
    bool ok = tuner;
    for (unsigned i = 0; ok && i < json_array_size(records); i++)
        ok = finished_restore(tuner, json_array_get(records, i), usual, i + 1, &err);
    struct hand_over ending = hand_over_of(arguments, shown_folder);
    ending.plan = text_in(picked, "plan");
    return ok ? hand_over(&ending, tuner, tuner_build(tuner, arguments->pick - 1)) : fail(&err);
}

static int tune(struct arguments *arguments, const char *shown_folder)
{
    struct error err;
    g_autoptr(Tuner) tuner = start_builds(arguments, &err) ? new_tuner(arguments, &err) : NULL;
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
        warn("interrupted; this is the best of the builds so far, and the same command goes on from them");
    const struct hand_over ending = hand_over_of(arguments, shown_folder);
    return winner == NONE ? fail(&err) : hand_over(&ending, tuner, winner);
}

static void settle_options(struct arguments *arguments)
{
    struct tune_options *tune = &arguments->tune;
    if (will_build(arguments) && !arguments->builds.count)
        arguments->builds.count = USUAL_BUILDS;
    tune->cost = arguments->builds.trials.asked == ASKED_INSTRUCTIONS ? COST_INSTRUCTIONS : COST_TIME;
    if (isnan(tune->tolerance) && tune->cost == COST_INSTRUCTIONS)
        tune->tolerance = arguments->runs.all->len ? COUNT_TOLERANCE : 0;
    else if (isnan(tune->tolerance))
        tune->tolerance = tune->goal == GOAL_SIZE ? TIME_TOLERANCE : 0;
    tune->jobs = arguments->common.jobs;
    tune->will_build = will_build(arguments);
    tune->base_first = arguments->inputs->specs->len;
    tune->by_call = call_runs_of(arguments) > 0;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct progress progress;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    struct arguments arguments = {
        .inputs = &inputs,
        .runs.all = runs,
        .tune = {.max_bloat = NAN, .tolerance = NAN, .on_point = on_point, .data = &progress},
        .points = 200,
        .parallel = 1,
        .call_runs = NONE,
        .common = {.most_policies = UINT32_MAX,
                   .takes_suite = true,
                   .formats = FORMAT_TEXT | FORMAT_JSON,
                   .no_output = true}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    settle_options(&arguments);
    if (inputs.suite)
        return tune_suite(&inputs, &arguments.common, &arguments.tune, arguments.points,
                          arguments.builds.folder);
    struct error err;
    const char *shown_folder = arguments.builds.folder;
    g_autoptr(OutFolder) out = arguments.out = export_open_folder(shown_folder, guard_list(), &err);
    g_autoptr(Testbed) testbed = out ? inputs_load(&inputs, &err) : NULL;
    arguments.builds.testbed = testbed;
    if (!testbed || !prepare_folder(&arguments, &err))
        return fail(&err);
    if (program_is_guessed(testbed->program) && !will_build(&arguments) && !arguments.pick) {
        error_format(&err, NULL, 0,
                     "without the program's IR, sizes are guesses, and no setting can be chosen by them; "
                     "give a study or --program, or measure real builds with --confirm");
        return fail(&err);
    }
    arguments.builds.study = inputs.study;
    int status = (arguments.pick ? pick : tune)(&arguments, shown_folder);
    builds_clear(&arguments.builds);
    g_clear_pointer(&out, out_folder_close);
    interruption_obey();
    return status;
}

const struct command command_tune = {.name = "tune",
                                     .summary = "search for a smaller or faster build, and write its flags",
                                     .rank = 40,
                                     .run = run};
