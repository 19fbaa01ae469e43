#include "notebooks-export/describe/show.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"

#include <string.h>

static const struct argp parser = {.args_doc = "PROFILE",
                                   .doc = "Describes a profile. With a program, it also says how much of the "
                                          "profile fits it, and what to do about the rest.\v"
                                          "Examples:\n"
                                          "  inlinesim show app.afdo\n"
                                          "  inlinesim show app.afdo --program dumps/\n"
                                          "  inlinesim show hashed.afdo --program app --format json\n"
                                          "  inlinesim show app.afdo --set merge-cold-contexts=1"};

/* Only names are matched, and nothing is run, so this is quick on a large profile. */
static json_t *describe(const struct profile *profile, const struct program *program, const double *values,
                        unsigned top)
{
    g_auto(Statistics) statistics = statistics_of(profile, top);
    struct graph graph = {.profile = profile, .program = program};
    memcpy(graph.summaries, statistics.summaries, sizeof graph.summaries);
    const struct rules rules = rules_resolve(&graph, values);
    json_t *view = profile_view_json(profile, &statistics, &rules);
    if (program) {
        graph_match(&graph, build_salvage(&rules.build, profile, values));
        g_autoptr(MismatchArray) mismatches = graph_mismatches(&graph);
        json_object_set_new(view, "match", profile_view_match(&graph, mismatches));
    }
    if (!statistics.samples)
        warn("%s has no samples", profile->path);
    if (statistics.samples == UINT64_MAX)
        warn("the counts of %s add up to 2^64 or more; its total wraps around, as it does in LLVM",
             profile->path);
    g_autoptr(GPtrArray) warnings = warnings_new();
    warn_of_joined_names(warnings, &graph);
    if (program)
        warn_of_staleness(warnings, &graph, rules.summary);
    warn_all(warnings);
    graph_unmatch(&graph);
    return view;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct common_options common = {.formats = FORMAT_TEXT | FORMAT_JSON,
                                    .top_help = "how many functions and contexts to list (10)",
                                    .top = 10};
    parse_command(&parser, argc, argv, NULL, &common, &inputs);
    struct error err;
    g_autoptr(GPtrArray) warnings = warnings_new();
    const struct input_files files = inputs_files(&inputs);
    g_autoptr(Profile) profile = open_profile(inputs.profile, warnings, &err);
    warn_all(warnings);
    struct program *program = profile && inputs.programs->len ? open_program(&files, profile, &err) : NULL;
    if (!profile || (inputs.programs->len && !program))
        return fail(&err);

    const double *values = inputs_setting(&inputs, 0)->values;
    warn_of_idle_trimming(warnings, profile, values);
    warn_all(warnings);
    g_autoptr(Profile) pruned = prepared_graph_prune(profile, values);
    json_auto_t *view = describe(pruned ? pruned : profile, program, values, common.top);
    program_free(program);
    g_autoptr(GString) out = g_string_new(NULL);
    if (common.format == FORMAT_JSON)
        json_append(out, json_incref(view));
    else
        profile_view_text(out, view, common.top, display_for_output(inputs.raw_names));
    return emit(out, common.output);
}

const struct command command_show = {
    .name = "show", .summary = "describe a profile, and check it against a program", .rank = 60, .run = run};
