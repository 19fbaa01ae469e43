#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "notebooks-export/explain/explanation.h"

enum only { ONLY_ANY, ONLY_INLINED, ONLY_REFUSED };

struct arguments {
    struct common_options common;
    struct inputs *inputs;
    const char *query;
    enum only only;
    bool no_flip;
};

enum { MOST_EXPLAINED = 1000 };
enum { OPTION_ONLY = 0x100, OPTION_NO_FLIP };

static const struct argp_option options[] = {
    {"only", OPTION_ONLY, "KIND", 0, "only the calls that the policy inlined, or those that it refused", 0},
    {"no-flip", OPTION_NO_FLIP, NULL, 0, "skip the search for a change that flips each decision", 0},
    {0},
};

static enum only parse_only(const struct argp_state *state, const char *word)
{
    g_autofree char *typed = g_strstrip(g_ascii_strdown(word, -1));
    if (!g_str_equal(typed, "inlined") && !g_str_equal(typed, "refused"))
        argp_error(state, "--only is inlined or refused, not \"%s\"", word);
    return g_str_equal(typed, "inlined") ? ONLY_INLINED : ONLY_REFUSED;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_ONLY)
        arguments->only = parse_only(state, argument);
    else if (key == OPTION_NO_FLIP)
        arguments->no_flip = true;
    else if (key == ARGP_KEY_ARG && arguments->query)
        argp_error(state, "\"%s\" would be a second thing to explain; put a context in quotes", argument);
    else if (key == ARGP_KEY_ARG && arguments->inputs->profile)
        arguments->query = argument;
    else if (key == ARGP_KEY_END && !arguments->query)
        argp_error(state, "explain what? Give a function, a call site or a context after the profile");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "PROFILE FUNCTION|SITE|CONTEXT",
    .doc =
        "Says why calls were inlined or not, and which change of one parameter would turn that round.\v"
        "A name is a symbol, a demangled name, or a pattern with * and ?. A site is FUNCTION:PLACE, with the "
        "place as the profile has it, or FILE:LINE.\n\n"
        "Examples:\n"
        "  inlinesim explain app.afdo --program app.json lexer::scan\n"
        "  inlinesim explain app.afdo --program app.json parser.c:120\n"
        "  inlinesim explain app.afdo --program app.json 'main:3 @ parse @ next'\n"
        "  inlinesim explain app.afdo --program app.json '*' --only refused"};

static void keep_only(MatchArray *matches, enum only only)
{
    struct match *all = matches->at;
    guint kept = 0;
    for (guint i = 0; i < matches->len; i++)
        if (only == ONLY_ANY || (all[i].outcome->inliner == BY_POLICY) == (only == ONLY_INLINED))
            all[kept++] = all[i];
    array_resize(matches, kept);
}

static int run(int argc, char **argv)
{
    g_auto(Inputs) inputs = {0};
    struct arguments arguments = {
        .inputs = &inputs,
        .common = {.formats = FORMAT_TEXT | FORMAT_JSON,
                   .top_help = "how many of the hottest calls to explain in full (3)",
                   .top = 3,
                   .most_top = MOST_EXPLAINED}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, &inputs);
    struct error err;
    struct runner *runner = inputs_run(&inputs, true, &err);
    if (!runner)
        return fail(&err);
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    g_autoptr(Query) query = query_run(outcomes, arguments.query, &err);
    if (!query)
        return fail(&err);

    keep_only(query->matches, arguments.only);
    keep_only(query->inside, arguments.only);
    const MatchArray *matches = query->matches->len ? query->matches : query->inside;
    g_autoptr(ExplanationArray) explanations =
        explain_matches(outcomes, matches->at, MIN(matches->len, arguments.common.top), !arguments.no_flip);
    const struct answer answer = {outcomes, arguments.query, query, explanations};
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, explanation_json(&answer));
    else
        explanation_text(out, &answer, display_for_output(inputs.raw_names));
    return emit(out, arguments.common.output);
}

const struct command command_explain = {.name = "explain",
                                        .summary =
                                            "say why a call was inlined or not, and what would change that",
                                        .rank = 45,
                                        .run = run};
