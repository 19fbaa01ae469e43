#include "notebooks-export/report.h"
#include "cli/surveying.h"

#include <unistd.h>

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "write there, not to standard output", 0},
    {"out", OPTION_OUT, NULL, OPTION_ALIAS, NULL, 0},
    SURVEYING_OPTIONS,
    {0},
};

static const struct argp parser = {
    options, surveying_parse, "PROFILE -o FILE.html",
    "Writes one HTML page that works offline: comparison, frontier, heat map, flame graph, sources of bloat, "
    "decisions, and flags to copy. It is about the first --policy, and compares it with the others.\v"
    "Examples:\n"
    "  inlinesim report app.afdo --program app.json -o report.html\n"
    "  inlinesim report app.afdo --program dumps/ --policy priority -o report.html \\\n"
    "      --vary growth-limit=2..12:2 --vary hot-threshold=300,1000,3000",
    .children = inputs_children};

static int run(int argc, char **argv)
{
    g_auto(Surveying) surveying = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &surveying);
    if (!surveying.output && isatty(STDOUT_FILENO))
        return fail_usage(&(struct error){"the report is a large HTML page; give it a file with -o"});
    int status = surveying_run(&surveying);
    if (status != EXIT_DONE)
        return status;
    g_autoptr(GString) out = g_string_new(NULL);
    report_html(out, surveying.survey, surveying.recipes, surveying.inputs.raw_names);
    return emit(out, surveying.output);
}

const struct command command_report = {"report", "write an interactive HTML page that works offline", 70,
                                       run};
