#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "notebooks-export/pictures/sketch.h"
#include "sim/explain/name_pattern.h"

#include <unistd.h>

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    enum view view;
    enum picture_format format;
    bool format_given;
    struct sketch_limits limits;
    const char *focus;
};

/* Laying out more than this takes Graphviz minutes. DOT needs no layout. */
enum { MOST_NODES_RENDERED = 1000, MOST_NODES = 1000000 };

enum { OPTION_VIEW = 0x100, OPTION_FORMAT, OPTION_FOCUS, OPTION_DEPTH, OPTION_THRESHOLD, OPTION_NODES };

static const struct argp_option options[] = {
    {"view", OPTION_VIEW, "VIEW", 0,
     "calls: each function with its inlined bodies (the default); contexts: the profile's context tree", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0,
     "dot, svg, png or pdf; the default is the ending of --output, or dot", 0},
    {"focus", OPTION_FOCUS, "NAME", 0,
     "only this function, its callers and its callees; * and ? are wildcards", 0},
    {"depth", OPTION_DEPTH, "N", 0, "at most this many levels under the focus, or else under each root", 0},
    {"threshold", OPTION_THRESHOLD, "PERCENT", 0, "leave out what has a smaller share of all samples", 0},
    {"nodes", OPTION_NODES, "N", 0, "at most this many nodes (80)", 0},
    {0},
};

static enum view parse_view(const struct argp_state *state, const char *word)
{
    g_autofree char *typed = g_strstrip(g_ascii_strdown(word, -1));
    if (!g_str_equal(typed, "calls") && !g_str_equal(typed, "contexts"))
        argp_error(state, "--view is calls or contexts, not \"%s\"", word);
    return g_str_equal(typed, "calls") ? VIEW_CALLS : VIEW_CONTEXTS;
}

static double parse_threshold(const struct argp_state *state, const char *text)
{
    static const struct param percent = {"--threshold", PARAM_REAL, 0, 0, 100, .percent = true};
    struct error err;
    double value = 0;
    if (!param_parse(&percent, text, &value, &err))
        argp_error(state, "%s", err.message);
    return value / 100;
}

static void finish(struct arguments *arguments, const struct argp_state *state)
{
    bool to_file = arguments->common.output && !g_str_equal(arguments->common.output, "-");
    if (to_file && !arguments->format_given)
        picture_format_of_path(arguments->common.output, &arguments->format);
    if (arguments->format >= PICTURE_PNG && !to_file && isatty(STDOUT_FILENO))
        argp_error(state, "a PNG or a PDF is not for a terminal; give --output FILE");
    if (arguments->format != PICTURE_DOT && arguments->limits.nodes > MOST_NODES_RENDERED)
        argp_error(state, "only --format dot takes over %d nodes", MOST_NODES_RENDERED);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_VIEW)
        arguments->view = parse_view(state, argument);
    else if (key == OPTION_FORMAT && picture_format_named(argument, &arguments->format))
        arguments->format_given = true;
    else if (key == OPTION_FORMAT)
        argp_error(state, "--format is one of dot, svg, png, pdf, not \"%s\"", argument);
    else if (key == OPTION_FOCUS)
        arguments->focus = argument;
    else if (key == OPTION_DEPTH)
        arguments->limits.depth = parse_count(state, "--depth", argument, 0, UINT32_MAX);
    else if (key == OPTION_THRESHOLD)
        arguments->limits.threshold = parse_threshold(state, argument);
    else if (key == OPTION_NODES)
        arguments->limits.nodes = parse_count(state, "--nodes", argument, 1, MOST_NODES);
    else if (key == ARGP_KEY_END)
        finish(arguments, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE",
    .doc = "Draws what a policy inlines. Two --policy are drawn over each other.\v"
           "Examples:\n"
           "  inlinesim dot app.afdo --program app.json -o calls.svg\n"
           "  inlinesim dot app.afdo --view contexts --focus 'parse*' --depth 3 -o a.png\n"
           "  inlinesim dot app.afdo --policy llvm --policy hottest | dot -Tpdf > a.pdf"};

static bool draw(GString *out, struct runner *const runners[2], const struct arguments *arguments,
                 struct error *err)
{
    if (runners[1] && runners[0]->plan->graph != runners[1]->plan->graph)
        return error_set(err, "these two settings change the call graph itself, so they cannot be drawn over "
                              "each other; `inlinesim diff` compares them");
    g_autoptr(NameIndex) names = arguments->focus ? name_index_new(runners[0]->plan->graph) : NULL;
    g_autoptr(GHashTable) focus = names ? name_index_match(names, arguments->focus) : NULL;
    if (names && !focus) {
        name_index_suggest(names, arguments->focus, err);
        return false;
    }
    g_autoptr(Sketch) sketch = sketch_new(runners[0], runners[1], arguments->view);
    struct sketch_limits limits = arguments->limits;
    limits.focus = focus;
    sketch_prune(sketch, limits);
    if (!sketch->shown_nodes)
        warn("nothing with samples is left to draw");
    g_autoptr(Picture) picture = sketch_picture(sketch, arguments->inputs->raw_names);
    return picture_write(out, picture, arguments->format, err);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {
        .inputs = &inputs, .common.most_policies = 2, .limits = {.nodes = 80, .depth = UINT32_MAX}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    if (!testbed)
        return fail(&err);
    g_autoptr(Runner) first = runner_new(testbed);
    g_autoptr(Runner) second = inputs.settings->len > 1 ? runner_new(testbed) : NULL;
    struct runner *const runners[] = {first, second};
    for (unsigned r = 0; r < (second ? 2U : 1U); r++) {
        runners[r]->record = true;
        if (!runner_run(runners[r], inputs_setting(&inputs, r), &err))
            return fail(&err);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    return draw(out, runners, &arguments, &err) ? emit(out, arguments.common.output) : fail(&err);
}

const struct command command_dot = {
    .name = "dot", .summary = "draw the inlining as DOT, SVG, PNG or PDF", .rank = 47, .run = run};
