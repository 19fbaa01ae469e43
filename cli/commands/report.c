#include "notebooks-export/report/report.h"
#include "cli/arguments/overview.h"
#include "inliner/policies/plugin.h"
#include "notebooks-export/results/run.h"
#include "sim/export/export.h"
#include "sim/report/saved_tuning.h"

#include <unistd.h>

static const struct argp parser = {
    .args_doc = "PROFILE -o FILE.html",
    .doc =
        "Writes one HTML page that works offline. It names the best settings that it finds for size and for "
        "speed, and says what became of each call, and why, under the first --policy.\v"
        "Examples:\n"
        "  inlinesim report study -o report.html\n"
        "  inlinesim report study --tuned tuned -o report.html\n"
        "  inlinesim report app.afdo --program dumps/ --policy priority \\\n"
        "      --vary growth-limit=2..12:2 -o report.html"};

/* False for a plugin's: only a path that the user typed is ever loaded as code. */
static bool tuned_setting(const struct report_source *source, const struct setting *subject,
                          struct setting *setting)
{
    const json_t *tuning = source->tuning;
    struct error unknown;
    const char *spec = json_string_value(json_object_get(json_object_get(tuning, "result"), "policy"));
    g_autofree char *name = spec_name(spec);
    const struct policy *policy = plugin_named(name) ? NULL : spec_policy(spec, &unknown);
    if (policy)
        *setting = setting_default_for(policy, subject);
    if (!policy || !setting_apply_spec(setting, spec, &unknown))
        return false;
    /* The folder may have moved since. */
    g_autofree char *list = g_build_filename(source->tuned_folder, CALLS_FILE, NULL);
    if (setting->values[setting_list_param(setting)] > 0)
        setting->values[setting_list_param(setting)] = param_from_text(list);
    return true;
}

static int load(struct overview_args *overview_args, const char *tuning_path, struct report_source *source)
{
    struct error err;
    if (tuning_path && !(source->tuning = saved_tuning_read(tuning_path, &err)))
        return fail(&err);
    int status = overview_args_load(overview_args);
    if (status != EXIT_DONE || !tuning_path)
        return status;
    json_auto_t *header = result_header(overview_args->testbed, "report");
    if (!saved_tuning_fits(source->tuning, tuning_path, json_object_get(header, "inputs"), &err))
        return fail(&err);
    struct setting setting;
    if (tuned_setting(source, inputs_setting(&overview_args->inputs, 0), &setting))
        source->tuned_point = overview_add(overview_args->overview, &setting);
    return EXIT_DONE;
}

static int write_page(const struct overview_args *overview_args, struct report_source source)
{
    struct error err;
    const struct inputs *inputs = &overview_args->inputs;
    g_autoptr(Findings) findings = findings_new(overview_args->overview, source.tuned_point, &err);
    if (!findings)
        return fail(&err);
    source.findings = findings;
    source.recipes = overview_args->recipes;
    source.title = inputs->study ? inputs->study->folder : inputs->profile;
    source.arguments = overview_args->arguments;
    source.can_build = inputs->study && inputs->study->build.command;
    source.raw_names = inputs->raw_names;
    g_autoptr(GString) out = g_string_new(NULL);
    report_html(out, &source);
    return emit(out, overview_args->common.output);
}

static int run(int argc, char **argv)
{
    g_auto(OverviewArgs) overview_args = {.takes_tuned = true};
    overview_args_parse(&overview_args, &parser, argc, argv);
    if (!overview_args.common.output && isatty(STDOUT_FILENO))
        return fail_usage(&(struct error){"the report is a large HTML page; give it a file with -o"});
    struct error err;
    if (!report_available(&err))
        return fail(&err);
    const char *tuning_path = overview_args.tuning_path;
    g_autofree char *folder = tuning_path ? g_path_get_dirname(tuning_path) : NULL;
    struct report_source source = {.tuned_folder = folder, .tuned_point = NONE};
    int status = load(&overview_args, tuning_path, &source);
    if (status == EXIT_DONE)
        status = overview_args_run(&overview_args);
    if (status == EXIT_DONE)
        status = write_page(&overview_args, source);
    json_decref(source.tuning);
    return status;
}

const struct command command_report = {
    .name = "report", .summary = "write an interactive HTML page that works offline", .rank = 70, .run = run};
