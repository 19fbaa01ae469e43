#include "notebooks-export/layout/layout.h"
#include "callgraph/profile/summary_builder.h"
#include "callgraph/support/file.h"
#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "cli/toolchain/import.h"
#include "sim/layout/find.h"

#include <math.h>
#include <string.h>

struct arguments {
    struct common_options common;
    const char *sections, *program, *write, *draw, *profile, *policy, *format_word;
    GPtrArray *facts;
    struct setting setting;
    enum format format;
    enum picture_format picture;
    enum layout_rows rows;
    double budget; /* NAN for none */
    bool budget_in_percent, repair, strict, raw_names;
};

enum {
    OPTION_PROGRAM = 0x100,
    OPTION_FORMAT,
    OPTION_ROWS,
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
    else if (!word && arguments->common.output &&
             !picture_format_of_path(arguments->common.output, &arguments->picture))
        arguments->picture = PICTURE_DOT;
}

static void guard_files(const struct argp_state *state, const struct arguments *arguments)
{
    const char *inputs[] = {arguments->sections, arguments->program, arguments->profile};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        if (inputs[i])
            guard_input(inputs[i]);
    const char *write = arguments->write, *output = arguments->common.output;
    require_output(write);
    if (write && output && !g_str_equal(write, "-") && !file_is_stream(write) && file_same(write, output))
        argp_error(state, "--write and --output name one file");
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
    arguments->setting = parse_policy(state, spec);
    if (!setting_apply_spec(&arguments->setting, spec, &err))
        argp_error(state, "%s", err.message);
    guard_files(state, arguments);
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
        g_ptr_array_add(arguments->facts, guard_input(argument));
    else if (key == OPTION_ROWS)
        arguments->rows = parse_rows(state, argument);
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
    .options = options,
    .parser = parse,
    .args_doc = "SECTIONS-PROFILE",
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
        const struct sections_warning *warning = &profile->warnings->at[w];
        error_format(err, profile->path, warning->line, "%s", warning->message);
        warn("%s", err->message);
    }
    if (profile->warning_count > WARNINGS_SHOWN)
        warn("and %zu more, which --format json lists", profile->warning_count - WARNINGS_SHOWN);
    return !strict || !profile->warning_count ||
           error_at(err, profile->path, 0, "--strict allows no warning");
}

static bool draw(GString *out, const struct layout_account *account, const struct arguments *arguments,
                 struct error *err)
{
    uint32_t function = layout_find_function(account->map, arguments->draw, err);
    if (function == NONE)
        return false;
    uint32_t entry = account->profile->entry_of->at[function];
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
    g_autoptr(Picture) picture = layout_picture(arrangement, arguments->raw_names);
    return picture_write(out, picture, arguments->picture, err);
}

/* Loads the sample profile, and scales down any counts of the block map that exceed the profile's highest. */
static struct testbed *load_samples(struct block_map *map, const struct arguments *arguments,
                                    struct error *err)
{
    const struct input_files files = {
        .profile = arguments->profile, .programs = arguments->facts, .import = import_program};
    g_autoptr(GPtrArray) warnings = warnings_new();
    struct testbed *testbed = testbed_open(&files, &arguments->setting, 1, warnings, err);
    /* Without facts, the library's warning would name --program, which is the binary here. */
    if (!arguments->facts->len && testbed)
        warn("no --facts was given, so the bytes of inlining are rough guesses from the sample profile");
    for (guint i = 0; i < warnings->len; i++)
        if (strcmp(warnings->pdata[i], WARNING_NO_PROGRAM) != 0)
            warn("%s", (const char *)warnings->pdata[i]);
    if (!testbed)
        return NULL;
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
        layout_text(out, json, arguments->common.top, display_for_output(arguments->raw_names));
    return true;
}

/*
 * Fills `written` with the sections profile in version 1. With a budget, the report is made from that text,
 * parsed again as a build would parse it.
 */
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
    struct arguments arguments = {
        .facts = facts,
        .format = FORMAT_TEXT,
        .budget = NAN,
        .common = {.output_help = "write the report or the picture there, not to standard output",
                   .top_help = "how many rows of each table the text shows (10)",
                   .top = 10}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, NULL);
    struct error err;
    g_autoptr(GString) out = g_string_new(NULL), written = g_string_new(NULL);
    if (!rewrite_and_report(out, written, &arguments, &err))
        return fail(&err);
    int status = arguments.write ? emit(written, arguments.write) : EXIT_DONE;
    bool printed = !g_strcmp0(arguments.write, "-") && is_standard_output(arguments.common.output);
    return status != EXIT_DONE || printed ? status : emit(out, arguments.common.output);
}

const struct command command_layout = {.name = "layout",
                                       .summary =
                                           "account for block layout and path cloning in a Propeller build",
                                       .rank = 85,
                                       .run = run};
