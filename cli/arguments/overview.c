#include "cli/arguments/overview.h"

#include "cli/arguments/suite.h"
#include "cli/guard.h"
#include "notebooks-export/report/recipes.h"
#include "sim/report/saved_tuning.h"

enum { OPTION_VARY = 0x100, OPTION_OUT, OPTION_TUNED };

static const struct argp_option options[] = {
    {"tuned", OPTION_TUNED, "DIR", 0, "the folder that `inlinesim tune` wrote, to show its real builds", 0},
    {"vary", OPTION_VARY, "KEY=VALUES", 0,
     "an axis of the heat map, as `inlinesim sweep` takes it; at most two", 0},
    {"out", OPTION_OUT, "FILE", 0, "the same as --output", 0},
    {0},
};

static void take_tuned(struct overview_args *overview_args, const char *path)
{
    g_free(overview_args->tuning_path);
    overview_args->tuning_path = guard_input(
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, TUNING_FILE, NULL) : g_strdup(path));
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct overview_args *overview_args = state->input;
    if (key == OPTION_VARY && overview_args->varied[1])
        argp_error(state, "a heat map has two axes, so give at most two --vary");
    else if (key == OPTION_VARY)
        overview_args->varied[overview_args->varied[0] ? 1 : 0] = argument;
    else if (key == OPTION_OUT)
        overview_args->common.output = argument;
    else if (key == OPTION_TUNED)
        take_tuned(overview_args, argument);
    else if (key == ARGP_KEY_END && overview_args->inputs.suite && overview_args->tuning_path)
        argp_error(state, "--tuned has the builds of one program; give a suite's result as a --policy");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void overview_args_parse(struct overview_args *overview_args, const struct argp *command, int argc,
                         char **argv)
{
    const struct argp parser = {.options = overview_args->takes_tuned ? options : options + 1,
                                .parser = parse,
                                .args_doc = command->args_doc,
                                .doc = command->doc};
    overview_args->common.most_policies = OVERVIEW_POLICY_LIMIT;
    overview_args->common.takes_suite = true;
    parse_command(&parser, argc, argv, overview_args, &overview_args->common, &overview_args->inputs);
    /* A folder from `tune` that is given as a policy brings its real builds along. */
    const struct named_setting *named = inputs_setting(&overview_args->inputs, 0)->named;
    g_autofree char *tuning = named ? g_build_filename(named->name, TUNING_FILE, NULL) : NULL;
    if (tuning && overview_args->takes_tuned && !overview_args->tuning_path &&
        g_file_test(tuning, G_FILE_TEST_EXISTS))
        take_tuned(overview_args, tuning);
}

static bool lay_out(struct overview_args *overview_args, struct error *err)
{
    const struct inputs *inputs = &overview_args->inputs;
    return (overview_args->overview =
                overview_new(inputs_setting(inputs, 0), inputs->settings->len, overview_args->varied, err));
}

int overview_args_load(struct overview_args *overview_args)
{
    struct error err;
    if (!lay_out(overview_args, &err))
        return fail_usage(&err);
    overview_args->testbed = inputs_load(&overview_args->inputs, &err);
    return overview_args->testbed ? EXIT_DONE : fail(&err);
}

int overview_args_run_suite(struct overview_args *overview_args)
{
    struct error err;
    if (!lay_out(overview_args, &err))
        return fail_usage(&err);
    g_auto(Members) members = {0};
    if (suite_arguments_open(&members, &overview_args->inputs, &overview_args->common, &err))
        overview_args->suite = overview_run_suite(overview_args->overview, &members, &err);
    return overview_args->suite ? EXIT_DONE : fail(&err);
}

/* The files that a study names itself are left out of the arguments. */
static char *arguments_of(const struct inputs *inputs)
{
    struct input_files files = inputs_files(inputs);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    files.programs = inputs->own_facts ? none : inputs->programs;
    files.calibration = inputs->calibration;
    files.profile = inputs->study ? inputs->study->folder : files.profile;
    return recipe_arguments(&files);
}

int overview_args_run(struct overview_args *overview_args)
{
    const struct inputs *inputs = &overview_args->inputs;
    struct overview *overview = overview_args->overview;
    struct error err;
    if (!overview_run(overview, overview_args->testbed, overview_args->common.jobs, &err))
        return fail(&err);
    overview_args->arguments = arguments_of(inputs);
    const struct recipe_inputs given = {overview_args->testbed, inputs->study, overview_args->arguments};
    overview_args->recipes = g_new(struct recipe, overview->points->len);
    for (guint i = 0; i < overview->points->len; i++)
        overview_args->recipes[i] =
            recipe_for(&given, &overview_point(overview, i)->setting, &overview->totals[i]);
    return EXIT_DONE;
}

void overview_args_clear(struct overview_args *overview_args)
{
    for (guint i = 0; overview_args->recipes && i < overview_args->overview->points->len; i++)
        recipe_clear(&overview_args->recipes[i]);
    g_free(overview_args->recipes);
    g_free(overview_args->arguments);
    g_free(overview_args->tuning_path);
    suite_free(overview_args->suite);
    overview_free(overview_args->overview);
    testbed_free(overview_args->testbed);
    inputs_clear(&overview_args->inputs);
}
