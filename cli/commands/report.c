#include "notebooks-export/report/report.h"
#include "cli/arguments/overview.h"
#include "notebooks-export/results/run.h"
#include "notebooks-export/suite/page.h"
#include "sim/export/export.h"
#include "sim/report/saved_tuning.h"

#include <unistd.h>

static const struct argp parser = {
    .args_doc = "PROFILE -o FILE.html\nSTUDY... -o FILE.html",
    .doc = "Writes one HTML page that works offline. Given the program, it names the best settings that it "
           "finds for size and for speed. It says what became of each call, and why, under the first "
           "--policy. Given several studies, it sets the same settings side by side on all of them.\v"
           "Examples:\n"
           "  inlinesim report study -o report.html\n"
           "  inlinesim report study --tuned tuned -o report.html\n"
           "  inlinesim report app.afdo --program dumps/ --policy priority \\\n"
           "      --vary growth-limit=2..12:2 -o report.html"};

/*
 * The present path of a build's list of calls, as the tune's folder may have moved. That of a build which was
 * not chosen is in builds/N.
 */
static char *list_now(const struct report_source *source, const char *list, bool chosen)
{
    g_autofree char *folder = g_path_get_dirname(list), *number = g_path_get_basename(folder);
    return chosen ? g_build_filename(source->tuned_folder, CALLS_FILE, NULL)
                  : g_build_filename(source->tuned_folder, "builds", number, CALLS_FILE, NULL);
}

/*
 * Adds a tuned build to the overview, and gives its point. It gives NONE if the build's list of calls is
 * gone, or if it used a plugin: only a path that the user typed is ever loaded as code.
 */
static uint32_t add_build(struct overview_args *overview_args, const struct report_source *source,
                          const json_t *build)
{
    if (!build)
        return NONE;
    struct error unknown;
    const char *spec = json_string_value(json_object_get(build, "policy"));
    g_autofree char *name = spec_name(spec);
    const struct policy *policy = plugin_named(name) ? NULL : spec_policy(spec, &unknown);
    if (!policy)
        return NONE;
    struct setting setting = setting_default_for(policy, inputs_setting(&overview_args->inputs, 0));
    if (!setting_apply_spec(&setting, spec, &unknown))
        return NONE;
    double *list = &setting.values[setting_list_param(&setting)];
    if (*list > 0) {
        g_autofree char *path =
            list_now(source, param_text(*list), json_is_true(json_object_get(build, "chosen")));
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return NONE;
        *list = param_from_text(path);
    }
    return overview_add(overview_args->overview, &setting);
}

static int load(struct overview_args *overview_args, const char *tuning_path, struct report_source *source)
{
    struct error err;
    struct tuned_points *tuned = &source->tuned;
    if (tuning_path && !(tuned->tuning = saved_tuning_read(tuning_path, &err)))
        return fail(&err);
    int status = overview_args_load(overview_args);
    if (status != EXIT_DONE || !tuning_path)
        return status;
    json_auto_t *header = result_header(overview_args->testbed, "report");
    if (!saved_tuning_fits(tuned->tuning, tuning_path, json_object_get(header, "inputs"), &err))
        return fail(&err);
    tuned->result = add_build(overview_args, source, json_object_get(tuned->tuning, "result"));
    for (enum aim aim = 0; aim < AIM_COUNT; aim++)
        tuned->picks[aim] = add_build(overview_args, source, advice_measured_pick(tuned->tuning, aim));
    return EXIT_DONE;
}

static int write_page(const struct overview_args *overview_args, struct report_source source)
{
    struct error err;
    const struct inputs *inputs = &overview_args->inputs;
    g_autoptr(Findings) findings = findings_new(overview_args->overview, &source.tuned, &err);
    if (!findings)
        return fail(&err);
    source.findings = findings;
    source.recipes = overview_args->recipes;
    source.title = inputs->study ? inputs->study->folder : inputs->profile;
    source.arguments = overview_args->arguments;
    source.can_build = study_recorded_build(inputs->study) != NULL;
    source.raw_names = inputs->raw_names;
    g_autoptr(GString) out = g_string_new(NULL);
    report_html(out, &source);
    return emit(out, overview_args->common.output);
}

static int report_suite(struct overview_args *overview_args)
{
    int status = overview_args_run_suite(overview_args);
    if (status != EXIT_DONE)
        return status;
    g_autoptr(GString) out = g_string_new(NULL);
    suite_page(out, overview_args->overview, overview_args->suite);
    return emit(out, overview_args->common.output);
}

static int run(int argc, char **argv)
{
    g_auto(OverviewArgs) overview_args = {.takes_tuned = true};
    overview_args_parse(&overview_args, &parser, argc, argv);
    if (!overview_args.common.output && isatty(STDOUT_FILENO))
        return fail_usage(&(struct error){"the report is a large HTML page; give it a file with -o"});
    if (overview_args.inputs.suite)
        return report_suite(&overview_args);
    struct error err;
    if (!report_available(&err))
        return fail(&err);
    const char *tuning_path = overview_args.tuning_path;
    g_autofree char *folder = tuning_path ? g_path_get_dirname(tuning_path) : NULL;
    struct report_source source = {.tuned.result = NONE, .tuned_folder = folder};
    int status = load(&overview_args, tuning_path, &source);
    if (status == EXIT_DONE)
        status = overview_args_run(&overview_args);
    if (status == EXIT_DONE)
        status = write_page(&overview_args, source);
    json_decref(source.tuned.tuning);
    return status;
}

const struct command command_report = {
    .name = "report", .summary = "write an interactive HTML page that works offline", .rank = 70, .run = run};
