#include "callgraph/profile/rewrite.h"
#include "callgraph/profile_formats/writer.h"
#include "cli/arguments/options.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "cli/toolchain/import.h"
#include "sim/open/open.h"

#include <string.h>
#include <unistd.h>

enum encoding { AS_TEXT, AS_EXTBINARY };
enum layout { LAYOUT_SAME, LAYOUT_CONTEXTS, LAYOUT_NESTED, LAYOUT_FLAT };
static const char *const encodings[] = {"text", "extbinary", NULL};
static const char *const layouts[] = {"same", "context-sensitive", "nested", "flat", NULL};

struct source {
    const char *path;
    uint64_t weight;
};
DEFINE_ARRAY(SourceArray, struct source);

struct arguments {
    struct common_options common;
    SourceArray *sources;
    GPtrArray *programs;
    enum encoding encoding;
    enum layout layout;
    unsigned binary_options;
    struct setting trimming;
};

/* The key of a trimming parameter's option is OPTION_PARAM plus the parameter's index. */
enum {
    OPTION_TO = 0x100,
    OPTION_LAYOUT,
    OPTION_WEIGHTED,
    OPTION_COMPRESS,
    OPTION_MD5,
    OPTION_PROGRAM,
    OPTION_SET,
    OPTION_PARAM
};

static const struct argp_option options[] = {
    {"to", OPTION_TO, "FORMAT", 0, "text (the default) or extbinary", 0},
    {"layout", OPTION_LAYOUT, "LAYOUT", 0, "same (the default), context-sensitive, nested or flat", 0},
    {"weighted", OPTION_WEIGHTED, "N,PROFILE", 0, "one more input, with its counts multiplied by N", 0},
    {"compress", OPTION_COMPRESS, NULL, 0, "compress the sections of extbinary", 0},
    {"md5", OPTION_MD5, NULL, 0, "write extbinary with hashes in place of names", 0},
    {"program", OPTION_PROGRAM, "FILE", 0, "IR, facts or an ELF binary that gives hashed names back", 0},
    {NULL, 0, NULL, 0, "Trimming, as in a run:", 1},
    {"set", OPTION_SET, "KEY=VALUE", 0, "another way to write any of these", 1},
};

static bool is_trimming(uint32_t param)
{
    return param < COMMON_PARAM_COUNT && common_params[param].phase == PARAM_TRIMMING;
}

static ArgpOptionArray *all_options(void)
{
    ArgpOptionArray *all = array_new(ArgpOptionArray);
    array_append(all, options, G_N_ELEMENTS(options));
    for (int i = 0; i < COMMON_PARAM_COUNT; i++) {
        if (common_params[i].phase != PARAM_TRIMMING)
            continue;
        const struct param *param = &common_params[i];
        struct argp_option option = {param->name, OPTION_PARAM + i, param->kind == PARAM_FLAG ? NULL : "N",
                                     0,           param->help,      1};
        array_push(all, option);
    }
    return all;
}

static void parse_weighted(const struct argp_state *state, SourceArray *sources, const char *text)
{
    const char *comma = strchr(text, ',');
    if (!comma) {
        argp_error(state, "--weighted takes N,PROFILE, not \"%s\"", text);
        return;
    }
    g_autofree char *weight = g_strndup(text, (size_t)(comma - text));
    struct source source = {guard_input(comma + 1), parse_count(state, "--weighted", weight, 1, UINT32_MAX)};
    array_push(sources, source);
}

static void parse_assignment(const struct argp_state *state, struct setting *setting, const char *text)
{
    struct error err;
    g_autofree char *key = g_strndup(text, strcspn(text, "="));
    if (!setting_assign(setting, text, &err))
        argp_error(state, "%s", err.message);
    uint32_t index = setting_find(setting, key, &err);
    if (!is_trimming(index))
        argp_error(state, "%s does not trim a profile; --help lists the keys that do", key);
}

static void check_arguments(const struct argp_state *state, const struct arguments *arguments)
{
    if (!arguments->sources->len)
        argp_error(state, "which profile?");
    if (arguments->binary_options && arguments->encoding != AS_EXTBINARY)
        argp_error(state, "--compress and --md5 need --to extbinary");
    if (arguments->encoding == AS_EXTBINARY && !arguments->common.output && isatty(STDOUT_FILENO))
        argp_error(state, "extbinary is not for a terminal; give -o FILE");
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct error err;
    int param = key - OPTION_PARAM;
    if (key == ARGP_KEY_ARG)
        array_push(arguments->sources, (struct source){guard_input(argument), 1});
    else if (key == OPTION_WEIGHTED)
        parse_weighted(state, arguments->sources, argument);
    else if (key == OPTION_TO)
        arguments->encoding = parse_word(state, "--to", encodings, argument);
    else if (key == OPTION_LAYOUT)
        arguments->layout = parse_word(state, "--layout", layouts, argument);
    else if (key == OPTION_COMPRESS || key == OPTION_MD5)
        arguments->binary_options |= key == OPTION_MD5 ? EXTBINARY_MD5 : EXTBINARY_COMPRESS;
    else if (key == OPTION_PROGRAM)
        g_ptr_array_add(arguments->programs, guard_input(argument));
    else if (key == OPTION_SET)
        parse_assignment(state, &arguments->trimming, argument);
    else if (key == ARGP_KEY_END)
        check_arguments(state, arguments);
    else if (!is_trimming((uint32_t)param))
        return ARGP_ERR_UNKNOWN;
    else if (!param_parse(&common_params[param], argument ? argument : "1",
                          &arguments->trimming.values[param], &err))
        argp_error(state, "%s", err.message);
    return 0;
}

static const char doc[] = "Merges, trims and reshapes profiles, and writes the result for LLVM.\v"
                          "Examples:\n"
                          "  inlinesim convert app.afdo --to text -o app.prof\n"
                          "  inlinesim convert monday.afdo --weighted 3,tuesday.afdo \\\n"
                          "      --to extbinary --compress -o week.afdo\n"
                          "  inlinesim convert cs.afdo --merge-cold-contexts --trim-cold \\\n"
                          "      --layout nested --to extbinary --md5 -o small.afdo\n"
                          "  inlinesim convert hashed.afdo --program app --to text -o named.prof";

static bool has_saturated(const struct profile *profile)
{
    bool found = false;
    for (uint32_t i = 0; i < profile->context_count; i++)
        found |= profile->contexts[i].total == UINT64_MAX || profile->contexts[i].head == UINT64_MAX;
    for (uint32_t i = 0; i < profile->record_count; i++)
        found |= profile->records[i].count == UINT64_MAX;
    return found;
}

static struct profile *load_merged(const SourceArray *sources, struct error *err)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    g_autofree struct weighted_profile *inputs = g_new(struct weighted_profile, sources->len);
    for (guint i = 0; i < sources->len; i++) {
        const struct source *source = &sources->at[i];
        g_autoptr(GPtrArray) warnings = warnings_new();
        struct profile *profile = open_profile(source->path, warnings, err);
        warn_all(warnings);
        if (!profile)
            return NULL;
        if (profile->vtable_counts)
            warn("%s: its vtable counts are left out, since LLVM 19 cannot read them", source->path);
        if (sources->len == 1 && source->weight == 1)
            return profile;
        g_ptr_array_add(profiles, profile);
        inputs[i] = (struct weighted_profile){profile, source->weight};
    }
    struct profile *merged = profile_merge(inputs, sources->len, err);
    for (guint i = 0; merged && i < merged->warnings->len; i++)
        warn("%s", (const char *)merged->warnings->pdata[i]);
    if (merged && has_saturated(merged))
        warn("some counts overflow 64 bits, and stay at the largest value");
    return merged;
}

/* NULL if it has that layout already. */
static struct profile *reshape(const struct profile *profile, enum layout layout)
{
    if (layout == LAYOUT_FLAT)
        return profile_flatten(profile);
    if (profile->context_sensitive)
        return layout == LAYOUT_NESTED ? profile_nest(profile) : NULL;
    return layout == LAYOUT_CONTEXTS ? profile_unnest(profile) : NULL;
}

static void replace(struct profile **profile, struct profile *successor)
{
    if (successor) {
        profile_free(*profile);
        *profile = successor;
    }
}

static void warn_of_losses_in_text(const struct profile *profile)
{
    uint32_t hashes = 0;
    for (uint32_t i = 0; i < profile->name_count; i++)
        hashes += profile_name_is_hash(profile, i);
    if (hashes)
        warn("%u names are known only by their hashes, which a compiler cannot use from text; give --program",
             hashes);
    if (profile->symbols)
        warn("text has no place for the symbol list, which is left out");
    if (profile->partial)
        warn("text cannot mark a profile as partial; compile with -mllvm -partial-profile");
    if (profile->fs_discriminators)
        warn("text cannot mark discriminators as flow-sensitive; compile with -mllvm -profile-isfs");
}

static GString *convert(const struct arguments *arguments, struct error *err)
{
    g_autoptr(Profile) profile = load_merged(arguments->sources, err);
    if (!profile)
        return NULL;
    if (arguments->programs->len) {
        const struct input_files files = {.programs = arguments->programs, .import = import_program};
        struct program *program = open_program(&files, profile, err);
        if (!program)
            return NULL;
        program_free(program);
    }
    g_autoptr(GPtrArray) warnings = warnings_new();
    warn_of_idle_trimming(warnings, profile, arguments->trimming.values);
    warn_all(warnings);
    replace(&profile, prepared_graph_prune(profile, arguments->trimming.values));
    replace(&profile, reshape(profile, arguments->layout));
    if (profile->context_count == 1) {
        error_format(err, profile->path, 0, "no function is left to write");
        return NULL;
    }
    if (arguments->encoding == AS_EXTBINARY)
        return profile_write_extbinary(profile, arguments->binary_options);
    warn_of_losses_in_text(profile);
    return profile_fits_text(profile, err) ? profile_write_text(profile) : NULL;
}

static int run(int argc, char **argv)
{
    g_autoptr(SourceArray) sources = array_new(SourceArray);
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_autoptr(ArgpOptionArray) all = all_options();
    struct arguments arguments = {
        .sources = sources,
        .programs = programs,
        .trimming = setting_default(&policy_llvm),
        .common = {.output_help = "write there, not to standard output; a name that ends in .gz is packed"}};
    const struct argp parser = {
        .options = array_terminated(all), .parser = parse, .args_doc = "PROFILE...", .doc = doc};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, NULL);
    struct error err;
    g_autoptr(GString) out = convert(&arguments, &err);
    return out ? emit(out, arguments.common.output) : fail(&err);
}

const struct command command_convert = {
    .name = "convert", .summary = "merge, trim and rewrite profiles", .rank = 62, .run = run};
