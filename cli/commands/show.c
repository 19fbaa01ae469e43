#include "notebooks-export/describe/show.h"
#include "cli/arguments/inputs.h"
#include "cli/load.h"

#include <string.h>

struct arguments {
    struct inputs *inputs;
    enum format format;
    unsigned top;
    const char *output;
};

enum { OPTION_FORMAT = 0x100, OPTION_TOP };

static const struct argp_option options[] = {
    {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
    {"top", OPTION_TOP, "N", 0, "how many functions and contexts to list (10)", 0},
    {"output", 'o', "FILE", 0, "write there, not to standard output", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_TOP)
        arguments->top = parse_count(state, "--top", argument, 0, UINT32_MAX);
    else if (key == OPTION_FORMAT)
        arguments->format = parse_format(state, argument, FORMAT_TEXT | FORMAT_JSON);
    else if (key == 'o')
        arguments->output = argument;
    else if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = arguments->inputs;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {options, parse, "PROFILE",
                                   "Describes a profile. With a program, it also says how much of the "
                                   "profile fits it, and what to do about the rest.\v"
                                   "Examples:\n"
                                   "  inlinesim show app.afdo\n"
                                   "  inlinesim show app.afdo --program dumps/\n"
                                   "  inlinesim show hashed.afdo --program app --format json\n"
                                   "  inlinesim show app.afdo --set merge-cold-contexts=1",
                                   .children = inputs_children};

/* Only names are matched, and nothing is run, so this is quick on a large profile. */
static json_t *describe(const struct profile *profile, const struct program *program, const double *values,
                        unsigned top)
{
    g_auto(Survey) survey = survey_profile(profile, top);
    struct graph graph = {.profile = profile, .program = program};
    memcpy(graph.summaries, survey.summaries, sizeof graph.summaries);
    const struct rules rules = rules_resolve(&graph, values);
    json_t *view = profile_view_json(profile, &survey, &rules);
    if (program) {
        graph.functions = g_new0(struct graph_function, program->function_count);
        graph_match(&graph);
        g_autoptr(GArray) mismatches = graph_mismatches(&graph);
        json_object_set_new(view, "match", profile_view_match(&graph, mismatches));
    }
    if (!survey.samples)
        warn("%s has no samples", profile->path);
    if (survey.samples == UINT64_MAX)
        warn("the counts of %s add up to 2^64 or more; its total wraps around, as it does in LLVM",
             profile->path);
    warn_of_joined_names(&graph);
    g_free(graph.functions);
    g_free(graph.symbols);
    return view;
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {&inputs, FORMAT_TEXT, 10, NULL};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(Profile) profile = load_profile(inputs.profile, &err);
    struct program *program =
        profile && inputs.programs->len ? load_program(profile, inputs.programs, &err) : NULL;
    if (!profile || (inputs.programs->len && !program))
        return fail(&err);

    const double *values = inputs_setting(&inputs, 0)->values;
    warn_of_idle_trimming(profile, values);
    g_autoptr(Profile) pruned = stage_prune(profile, values);
    json_auto_t *view = describe(pruned ? pruned : profile, program, values, arguments.top);
    program_free(program);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.format == FORMAT_JSON)
        json_append(out, json_incref(view));
    else
        profile_view_text(out, view, arguments.top, display_for_output(inputs.raw_names));
    return emit(out, arguments.output);
}

const struct command command_show = {"show", "describe a profile, and check it against a program", 60, run};
