#include "notebooks-export/layout/layout.h"
#include "callgraph/support/names.h"
#include "callgraph/support/nearest.h"
#include "cli/cli.h"
#include "cli/load.h"

#include <math.h>
#include <string.h>

struct arguments {
    const char *sections, *program, *output, *write, *draw, *profile, *policy, *format_word;
    GPtrArray *facts;
    struct setting setting;
    enum format format;
    enum picture_format picture;
    enum layout_rows rows;
    unsigned top;
    double budget; /* NAN for none */
    bool budget_in_percent, repair, strict, raw_names;
};

enum {
    OPTION_PROGRAM = 0x100,
    OPTION_FORMAT,
    OPTION_ROWS,
    OPTION_TOP,
    OPTION_RAW,
    OPTION_STRICT,
    OPTION_WRITE,
    OPTION_BUDGET,
    OPTION_REPAIR,
    OPTION_DRAW,
    OPTION_PROFILE,
    OPTION_FACTS,
    OPTION_POLICY,
};

enum { WARNINGS_SHOWN = 50 };

static const struct argp_option options[] = {
    {"program", OPTION_PROGRAM, "ELF", 0,
     "the binary, built with -fbasic-block-address-map and without the sections profile", 1},
    {"format", OPTION_FORMAT, "FORMAT", 0,
     "text (the default), json or csv; with --draw, dot (the default), svg, png or pdf", 1},
    {"rows", OPTION_ROWS, "WHAT", 0, "what the CSV lists: functions (the default), clusters or paths", 1},
    {"top", OPTION_TOP, "N", 0, "how many rows of each table the text shows (10)", 1},
    {"output", 'o', "FILE", 0, "write the report or the picture there, not to standard output", 1},
    {"raw-names", OPTION_RAW, NULL, 0, "do not demangle names", 1},
    {"strict", OPTION_STRICT, NULL, 0, "fail if there is any warning about the sections profile", 1},
    {"draw", OPTION_DRAW, "[MODULE:]NAME", 0, "draw this function's blocks, clusters and clones", 1},
    {NULL, 0, NULL, 0, "Rewriting the sections profile:", 2},
    {"write", OPTION_WRITE, "FILE", 0, "write it in version 1; \"-\" prints it in place of the report", 2},
    {"budget", OPTION_BUDGET, "SIZE", 0, "keep the best paths that fit: 4096, 4K, 1M, or 2% of .text", 2},
    {"repair", OPTION_REPAIR, NULL, 0,
     "forgive stray white space, capital specifiers and a byte-order mark, as LLVM does not", 2},
    {NULL, 0, NULL, 0, "Inlining bloat beside cloning bloat:", 3},
    {"profile", OPTION_PROFILE, "FILE", 0, "the sample profile that the binary was built with", 3},
    {"facts", OPTION_FACTS, "FILE", 0, "what `inlinesim run` takes as --program; may be repeated", 3},
    {"policy", OPTION_POLICY, "SPEC", 0, "the inliner that the binary was built with (llvm)", 3},
    {0},
};

static void parse_budget(const struct argp_state *state, struct arguments *arguments, const char *text)
{
    static const struct {
        const char *suffix;
        double scale;
    } units[] = {{"", 1},         {"B", 1},       {"%", 1},       {"K", 1 << 10},
                 {"KB", 1 << 10}, {"M", 1 << 20}, {"MB", 1 << 20}};
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    g_autofree char *suffix = g_strstrip(g_strdup(end));
    arguments->budget = NAN;
    arguments->budget_in_percent = *suffix == '%';
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (!g_ascii_strcasecmp(suffix, units[i].suffix))
            arguments->budget = value * units[i].scale;
    if (end == text || !isfinite(arguments->budget) || value < 0)
        argp_error(state, "--budget is a size such as 4096, 4K or 2%%, not \"%s\"", text);
}

static enum layout_rows parse_rows(const struct argp_state *state, const char *text)
{
    g_autofree char *typed = g_strstrip(g_strdup(text));
    for (unsigned i = 0; layout_row_keys[i]; i++)
        if (!g_ascii_strcasecmp(typed, layout_row_keys[i]))
            return i;
    argp_error(state, "--rows is one of functions, clusters, paths, not \"%s\"", text);
    return LAYOUT_FUNCTIONS;
}

static void choose_format(const struct argp_state *state, struct arguments *arguments)
{
    const char *word = arguments->format_word;
    bool is_picture = word && picture_format_named(word, &arguments->picture);
    if (word && is_picture != (arguments->draw != NULL))
        argp_error(state, "%s",
                   is_picture ? "a picture needs --draw FUNCTION"
                              : "with --draw, --format is one of dot, svg, png, pdf");
    else if (word && !is_picture)
        arguments->format = parse_format(state, word, FORMAT_TEXT | FORMAT_JSON | FORMAT_CSV);
    else if (!word && arguments->output && !picture_format_of_path(arguments->output, &arguments->picture))
        arguments->picture = PICTURE_DOT;
}

static void finish(const struct argp_state *state, struct arguments *arguments)
{
    struct error err;
    if (!arguments->sections)
        argp_error(state, "which sections profile?");
    if (!arguments->program && (arguments->draw || arguments->profile || !isnan(arguments->budget)))
        argp_error(state, "--draw, --budget and --profile need the binary: give it with --program");
    if (!arguments->profile && (arguments->facts->len || arguments->policy))
        argp_error(state, "--facts and --policy need the sample profile: give it with --profile");
    choose_format(state, arguments);
    if (arguments->rows != LAYOUT_FUNCTIONS && arguments->format != FORMAT_CSV)
        argp_error(state, "--rows needs --format csv");
    const char *spec = arguments->policy ? arguments->policy : "llvm";
    const struct policy *policy = spec_policy(spec, &err);
    if (policy)
        arguments->setting = setting_default(policy);
    if (!policy || !setting_apply_spec(&arguments->setting, spec, &err))
        argp_error(state, "%s", err.message);
}

static const char **text_option(struct arguments *arguments, int key)
{
    switch (key) {
    case OPTION_PROGRAM:
        return &arguments->program;
    case OPTION_FORMAT:
        return &arguments->format_word;
    case OPTION_WRITE:
        return &arguments->write;
    case OPTION_DRAW:
        return &arguments->draw;
    case OPTION_PROFILE:
        return &arguments->profile;
    case OPTION_POLICY:
        return &arguments->policy;
    case 'o':
        return &arguments->output;
    case ARGP_KEY_ARG:
        return &arguments->sections;
    default:
        return NULL;
    }
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    const char **text = text_option(arguments, key);
    if (text && *text)
        argp_error(state, "\"%s\" and \"%s\" are both given, where one is expected", *text, argument);
    else if (text)
        *text = argument;
    else if (key == OPTION_FACTS)
        g_ptr_array_add(arguments->facts, argument);
    else if (key == OPTION_ROWS)
        arguments->rows = parse_rows(state, argument);
    else if (key == OPTION_TOP)
        arguments->top = parse_count(state, "--top", argument, 0, UINT32_MAX);
    else if (key == OPTION_BUDGET)
        parse_budget(state, arguments, argument);
    else if (key == OPTION_RAW)
        arguments->raw_names = true;
    else if (key == OPTION_STRICT)
        arguments->strict = true;
    else if (key == OPTION_REPAIR)
        arguments->repair = true;
    else if (key == ARGP_KEY_END)
        finish(state, arguments);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    options, parse, "SECTIONS-PROFILE",
    .doc = "Checks a basic-block-sections profile as LLVM 19 does, and accounts for what its clusters and "
           "clone paths do to a binary.\v"
           "Examples:\n"
           "  inlinesim layout sections.txt --program app\n"
           "  inlinesim layout version0.txt --write version1.txt\n"
           "  inlinesim layout sections.txt --program app --budget 1% --write trimmed.txt\n"
           "  inlinesim layout sections.txt --program app --draw parse -o parse.svg\n"
           "  inlinesim layout sections.txt --program app \\\n"
           "      --profile app.afdo --facts app.json"};

static bool print_warnings(const struct sections_profile *profile, bool strict, struct error *err)
{
    for (guint w = 0; w < MIN(profile->warnings->len, WARNINGS_SHOWN); w++) {
        const struct sections_warning *warning = &ELEMENTS(profile->warnings, struct sections_warning)[w];
        error_format(err, profile->path, warning->line, "%s", warning->message);
        warn("%s", err->message);
    }
    if (profile->warning_count > WARNINGS_SHOWN)
        warn("and %zu more, which --format json lists", profile->warning_count - WARNINGS_SHOWN);
    return !strict || !profile->warning_count ||
           error_at(err, profile->path, 0, "--strict allows no warning");
}

/* Whether `typed` is a symbol, or its demangled form with or without parameters. */
static bool is_called(const char *symbol, const char *typed, struct nearest *nearest)
{
    g_autofree char *demangled = name_demangle(symbol), *brief = picture_name(symbol, false);
    nearest_offer(nearest, symbol);
    return !strcmp(symbol, typed) || !strcmp(demangled, typed) || !strcmp(brief, typed);
}

static const char *module_of(const struct map_function *function)
{
    const char *module = function->module ? function->module : function->file;
    return module ? module : "";
}

static uint32_t find_function(const struct block_map *map, const char *typed, struct error *err)
{
    const GArray *exact = g_hash_table_lookup(map->names, typed);
    if (exact && exact->len == 1)
        return ELEMENTS(exact, uint32_t)[0];
    g_autoptr(GString) choices = g_string_new(NULL);
    struct nearest nearest = {.typed = typed};
    uint32_t found = NONE, count = 0;
    for (uint32_t f = 0; f < map->functions->len; f++) {
        const struct map_function *function = map_function(map, f);
        g_autofree char *prefix = g_strconcat(module_of(function), ":", NULL);
        const char *name = g_str_has_prefix(typed, prefix) ? typed + strlen(prefix) : typed;
        if (function->name && is_called(function->name, name, &nearest)) {
            g_string_append_printf(choices, "\n  %s%s", prefix, function->name);
            found = count++ ? NONE : f;
        }
    }
    if (count > 1)
        error_format(err, map->path, 0, "%u functions are called \"%s\"; pick one of:%s", count, typed,
                     choices->str);
    else if (!count)
        error_format(err, map->path, 0, "no function \"%s\" in the map; the nearest is %s", typed,
                     nearest.best ? nearest.best : "none");
    return found;
}

static bool draw(GString *out, const struct layout_account *account, const struct arguments *arguments,
                 struct error *err)
{
    uint32_t function = find_function(account->map, arguments->draw, err);
    if (function == NONE)
        return false;
    uint32_t entry = ELEMENTS(account->profile->entry_of, uint32_t)[function];
    if (entry == NONE)
        warn("no entry applies to %s, so it is drawn as the binary has it", arguments->draw);
    g_autoptr(Arrangement) arrangement =
        arrangement_new(account->map, map_function(account->map, function),
                        entry == NONE ? NULL : sections_entry(account->profile, entry));
    if (arguments->picture != PICTURE_DOT &&
        arrangement->nodes->len + arrangement->targets->len > LAYOUT_RENDER_LIMIT)
        return error_set(err,
                         "%s has more than %d blocks and edges, which Graphviz would take minutes to place; "
                         "use --format dot",
                         arguments->draw, LAYOUT_RENDER_LIMIT);
    Agraph_t *graph = layout_picture(arrangement, arguments->raw_names);
    bool ok = picture_write(out, graph, arguments->picture, err);
    agclose(graph);
    return ok;
}

/* Also holds the map's counts to what the samples allow. */
static struct testbed *load_samples(struct block_map *map, const struct arguments *arguments,
                                    struct error *err)
{
    struct testbed *testbed = load_testbed(arguments->profile, arguments->facts, err);
    if (!testbed)
        return NULL;
    if (arguments->facts->len)
        warn_of_inputs(testbed, &arguments->setting, 1);
    else
        warn("no --facts was given, so the bytes of inlining are rough guesses from the sample profile");
    uint64_t most = summary_compute(testbed->profile, true).max_count;
    uint32_t capped = most ? block_map_cap_counts(map, (double)most) : 0;
    if (capped)
        warn("the map's counts exceed the sample profile's highest in %u of its functions, and are scaled "
             "down there",
             capped);
    return testbed;
}

static bool report(GString *out, struct layout_account *account, struct testbed *testbed,
                   const struct arguments *arguments, struct error *err)
{
    if (arguments->draw)
        return draw(out, account, arguments, err);
    if (testbed && !layout_add_inlining(account, testbed, &arguments->setting, err))
        return false;
    json_auto_t *json = layout_json(account);
    if (arguments->format == FORMAT_JSON)
        json_append(out, json_incref(json));
    else if (arguments->format == FORMAT_CSV)
        layout_csv(out, json, arguments->rows);
    else
        layout_text(out, json, arguments->top, display_for_output(arguments->raw_names));
    return true;
}

/* Fills `written` with version 1. With a budget, the report is on that text, read back as a build will read
 * it. */
static bool rewrite_and_report(GString *out, GString *written, const struct arguments *arguments,
                               struct error *err)
{
    g_autoptr(BlockMap) map = arguments->program ? block_map_load(arguments->program, err) : NULL;
    if (arguments->program && !map)
        return false;
    g_autoptr(Testbed) testbed = arguments->profile ? load_samples(map, arguments, err) : NULL;
    if (arguments->profile && !testbed)
        return false;
    g_autoptr(SectionsProfile) profile = sections_load(arguments->sections, map, arguments->repair, err);
    g_autoptr(LayoutAccount) account = profile ? layout_account_new(map, profile, err) : NULL;
    if (!account || !print_warnings(profile, arguments->strict, err))
        return false;
    if (!map || isnan(arguments->budget))
        return (!arguments->write || sections_write(written, profile, err)) &&
               report(out, account, testbed, arguments, err);

    double budget = arguments->budget * (arguments->budget_in_percent ? (double)map->text_bytes / 100 : 1);
    if (!layout_trim(account, profile, budget, err) || !sections_write(written, profile, err))
        return false;
    const char *name = arguments->write ? arguments->write : "the trimmed profile";
    g_autoptr(SectionsProfile) trimmed = sections_parse(written->str, written->len, name, map, false, err);
    g_autoptr(LayoutAccount) after = trimmed ? layout_account_new(map, trimmed, err) : NULL;
    if (after && arguments->format == FORMAT_TEXT && !arguments->draw)
        g_string_append_printf(out, "Trimmed to %.0f bytes: %u of %u paths are kept.\n", floor(budget),
                               after->paths->len, account->paths->len);
    return after && report(out, after, testbed, arguments, err);
}

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) facts = g_ptr_array_new();
    struct arguments arguments = {.facts = facts, .format = FORMAT_TEXT, .top = 10, .budget = NAN};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error err;
    g_autoptr(GString) out = g_string_new(NULL), written = g_string_new(NULL);
    if (!rewrite_and_report(out, written, &arguments, &err))
        return fail(&err);
    int status = arguments.write ? emit(written, arguments.write) : EXIT_DONE;
    bool printed = !g_strcmp0(arguments.write, "-") && (!arguments.output || !strcmp(arguments.output, "-"));
    return status != EXIT_DONE || printed ? status : emit(out, arguments.output);
}

const struct command command_layout = {
    "layout", "account for block layout and path cloning in a Propeller build", 85, run};
