#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "notebooks-export/pictures/queue.h"
#include "notebooks-export/pictures/sketch.h"
#include "notebooks-export/results/run.h"
#include "sim/explain/name_pattern.h"

#include <unistd.h>

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    enum view view;
    bool queue; /* for --view queue, which `view` cannot say */
    struct picture_style style;
    enum picture_format format;
    bool format_given;
    struct sketch_limits limits;
    const char *focus;
};

/* Laying out more than this takes Graphviz minutes. DOT needs no layout. */
enum { MOST_NODES_RENDERED = 1000, MOST_NODES = 1000000 };

enum {
    OPTION_VIEW = 0x100,
    OPTION_FORMAT,
    OPTION_FOCUS,
    OPTION_DEPTH,
    OPTION_THRESHOLD,
    OPTION_NODES,
    OPTION_NO_TITLE,
    OPTION_NO_LEGEND
};

static const struct argp_option options[] = {
    {"view", OPTION_VIEW, "VIEW", 0,
     "calls: each function of the binary with its inlined bodies (the default); contexts: the profile's "
     "context tree; queue: the policy's picks in one function",
     0},
    {"format", OPTION_FORMAT, "FORMAT", 0,
     "dot, svg, png or pdf; the default is the ending of --output, or dot", 0},
    {"focus", OPTION_FOCUS, "NAME", 0,
     "only this function, its callers and its callees; * and ? are wildcards", 0},
    {"depth", OPTION_DEPTH, "N", 0, "at most this many levels under the focus, or else under each root", 0},
    {"threshold", OPTION_THRESHOLD, "PERCENT", 0, "leave out what has a smaller share of all samples", 0},
    {"nodes", OPTION_NODES, "N", 0, "at most this many nodes, or picks (as many as can be read on a page)",
     0},
    {"no-title", OPTION_NO_TITLE, NULL, 0, "leave the title out", 0},
    {"no-legend", OPTION_NO_LEGEND, NULL, 0, "leave the legend out", 0},
    {0},
};

static void parse_view(struct arguments *arguments, const struct argp_state *state, const char *word)
{
    g_autofree char *typed = g_strstrip(g_ascii_strdown(word, -1));
    arguments->queue = g_str_equal(typed, "queue");
    if (!g_str_equal(typed, "calls") && !g_str_equal(typed, "contexts") && !arguments->queue)
        argp_error(state, "--view is calls, contexts or queue, not \"%s\"", word);
    arguments->view = g_str_equal(typed, "calls") ? VIEW_CALLS : VIEW_CONTEXTS;
}

static void finish(struct arguments *arguments, const struct argp_state *state)
{
    bool to_file = !is_standard_output(arguments->common.output);
    if (to_file && !arguments->format_given)
        picture_format_of_path(arguments->common.output, &arguments->format);
    if (arguments->format >= PICTURE_PNG && !to_file && isatty(STDOUT_FILENO))
        argp_error(state, "a PNG or a PDF is not for a terminal; give --output FILE");
    if (arguments->format != PICTURE_DOT && arguments->limits.nodes > MOST_NODES_RENDERED)
        argp_error(state, "only --format dot takes over %d nodes", MOST_NODES_RENDERED);
    if (arguments->queue && (arguments->inputs->specs->len > 1 || arguments->limits.depth != UINT32_MAX ||
                             arguments->limits.threshold > 0))
        argp_error(state, "--view queue takes one --policy, and no --depth or --threshold");
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_VIEW)
        parse_view(arguments, state, argument);
    else if (key == OPTION_FORMAT && picture_format_named(argument, &arguments->format))
        arguments->format_given = true;
    else if (key == OPTION_FORMAT)
        argp_error(state, "--format is one of dot, svg, png, pdf, not \"%s\"", argument);
    else if (key == OPTION_FOCUS)
        arguments->focus = argument;
    else if (key == OPTION_DEPTH)
        arguments->limits.depth = parse_count(state, "--depth", argument, 0, UINT32_MAX);
    else if (key == OPTION_THRESHOLD)
        arguments->limits.threshold = parse_percent(state, "--threshold", argument, 0, 100) / 100;
    else if (key == OPTION_NODES)
        arguments->limits.nodes = parse_count(state, "--nodes", argument, 1, MOST_NODES);
    else if (key == OPTION_NO_TITLE)
        arguments->style.title = false;
    else if (key == OPTION_NO_LEGEND)
        arguments->style.legend = false;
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
    .doc =
        "Draws what is inlined in the binary. Given two --policy, it draws the calls whose outcome differs.\v"
        "Examples:\n"
        "  inlinesim dot app.afdo --program app.json -o calls.svg\n"
        "  inlinesim dot app.afdo --view contexts --focus 'parse*' --depth 3 -o a.png\n"
        "  inlinesim dot study --view queue --focus parse -o queue.pdf\n"
        "  inlinesim dot app.afdo --policy llvm --policy hottest | dot -Tpdf > a.pdf"};

static struct picture *draw_queue(const struct runner *runner, GHashTable *focus,
                                  const struct arguments *arguments, struct error *err)
{
    g_auto(QueueTrace) trace = {0};
    if (queue_trace_find(&trace, runner, focus))
        return queue_picture(&trace, &runner->setting, arguments->limits.nodes, &arguments->style);
    error_format(err, NULL, 0, "the policy weighs no call in %s, so there is no queue to draw",
                 focus ? arguments->focus : "any function");
    return NULL;
}

static struct diff *diff_of(const struct outcomes *const runs[2])
{
    json_auto_t *old = result_without_decisions(runs[OLD]->runner),
                *new = result_without_decisions(runs[NEW]->runner);
    return diff_new((json_t *[]){old, new}, (struct decision_source[]){result_decision_source(runs[OLD]),
                                                                       result_decision_source(runs[NEW])});
}

static struct picture *draw_sketch(struct runner *const runners[2], GHashTable *focus,
                                   const struct arguments *arguments, struct error *err)
{
    g_autoptr(Outcomes) first = outcomes_new(runners[0]),
                        second = runners[1] ? outcomes_new(runners[1]) : NULL;
    const struct outcomes *const runs[] = {first, second};
    g_autoptr(Diff) diff = second ? diff_of(runs) : NULL;
    g_autoptr(Sketch) sketch = sketch_new(runs, diff, arguments->view);
    struct sketch_limits limits = arguments->limits;
    limits.focus = focus;
    uint32_t shown = 0;
    struct picture *picture = sketch_picture(sketch, limits, &arguments->style, &shown, err);
    if (picture && !shown)
        warn(diff && arguments->view == VIEW_CALLS ? "the two builds do not differ there"
                                                   : "nothing with samples is left to draw");
    return picture;
}

static bool draw(GString *out, struct runner *const runners[2], const struct arguments *arguments,
                 struct error *err)
{
    if (runners[1] && runner_graph(runners[0]) != runner_graph(runners[1]))
        return error_set(err, "these two settings change the call graph itself, so they cannot be drawn over "
                              "each other; `inlinesim diff` compares them");
    g_autoptr(NameIndex) names = arguments->focus ? name_index_new(runner_graph(runners[0])) : NULL;
    g_autoptr(GHashTable) focus = names ? name_index_match(names, arguments->focus) : NULL;
    if (names && !focus) {
        name_index_suggest(names, arguments->focus, err);
        return false;
    }
    g_autoptr(Picture) picture = arguments->queue ? draw_queue(runners[0], focus, arguments, err)
                                                  : draw_sketch(runners, focus, arguments, err);
    return picture && picture_write(out, picture, arguments->format, err);
}

/* A recorded study's folder is most often just called "study". To be freed. */
static char *program_name(const struct inputs *inputs)
{
    const struct study_build *build = study_recorded_build(inputs->study);
    if (build && build->binaries && *build->binaries)
        return g_path_get_basename(*build->binaries);
    g_autofree char *whole =
        g_canonicalize_filename(inputs->study ? inputs->study->folder : inputs->profile, NULL);
    return g_path_get_basename(whole);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {.inputs = &inputs,
                                  .common.most_policies = 2,
                                  .limits.depth = UINT32_MAX,
                                  .style = {.title = true, .legend = true}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    g_autofree char *program = program_name(&inputs);
    arguments.style.program = program;
    arguments.style.raw_names = inputs.raw_names;
    struct error err;
    g_autoptr(Testbed) testbed = inputs_load(&inputs, &err);
    if (!testbed)
        return fail(&err);
    g_autoptr(Runner) first = runner_new(testbed);
    g_autoptr(Runner) second = inputs.settings->len > 1 ? runner_new(testbed) : NULL;
    struct runner *const runners[] = {first, second};
    for (unsigned r = 0; r < (second ? 2U : 1U); r++) {
        runners[r]->detail = DETAIL_ALL;
        if (!runner_run(runners[r], inputs_setting(&inputs, r), &err))
            return fail(&err);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    return draw(out, runners, &arguments, &err) ? emit(out, arguments.common.output) : fail(&err);
}

const struct command command_dot = {
    .name = "dot", .summary = "draw the inlining as DOT, SVG, PNG or PDF", .rank = 47, .run = run};
