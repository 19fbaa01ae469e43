#include "notebooks-export/studies/check.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "inliner/setting.h"

struct arguments {
    struct common_options common;
    const char *folder;
    GPtrArray *binaries;
    double max_stale; /* in percent */
};

enum { OPTION_BINARY = 0x100, OPTION_MAX_STALE };

static const struct argp_option options[] = {
    {"binary", OPTION_BINARY, "ELF", 0,
     "a build of today's sources with the result, to compare function by function; repeat it for libraries",
     0},
    {"max-stale", OPTION_MAX_STALE, "PERCENT", 0, "exit with 1 if more of the samples are stale (5)", 0},
    {0},
};

static void guard_result(const char *folder)
{
    static const char *const names[] = {ORIGIN_FILE, "plan.prof", "input.prof"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        guard_input(path);
    }
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    static const struct param max_stale = {"--max-stale", PARAM_REAL, 0, 0, 100, .percent = true};
    struct arguments *arguments = state->input;
    struct error err;
    if (key == OPTION_BINARY)
        g_ptr_array_add(arguments->binaries, guard_input(argument));
    else if (key == OPTION_MAX_STALE && !param_parse(&max_stale, argument, &arguments->max_stale, &err))
        argp_error(state, "%s", err.message);
    else if (key == ARGP_KEY_ARG && !arguments->folder)
        guard_result(arguments->folder = argument);
    else if (key == ARGP_KEY_END && !arguments->folder)
        argp_error(state, "give the folder that `tune` or `export` wrote");
    else if (key != OPTION_MAX_STALE)
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR",
    .doc = "Says whether a result of `tune` or `export` still fits the sources, and "
           "how much of it has gone stale. It builds nothing.\v"
           "Examples:\n"
           "  inlinesim check tuned\n"
           "  inlinesim check tuned --binary release/app --max-stale 10"};

static GArray *compare_binaries(const struct profile *profile, const GPtrArray *paths, struct error *err)
{
    g_autoptr(ElfFacts) binaries = elf_facts_new();
    for (guint i = 0; i < paths->len; i++)
        if (!elf_facts_load(binaries, paths->pdata[i], err))
            return NULL;
    if (profile->probe_based && binaries->has_probes)
        return stale_functions(profile, binaries);
    error_format(err, profile->probe_based ? paths->pdata[0] : profile->path, 0, "%s",
                 profile->probe_based ? "it has no pseudo probes, so it was not built with this result"
                                      : "a profile by source line has no checksums, so leave --binary out");
    return NULL;
}

static int run(int argc, char **argv)
{
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    struct arguments arguments = {.binaries = binaries,
                                  .max_stale = 5,
                                  .common = {.formats = FORMAT_TEXT | FORMAT_JSON,
                                             .top_help = "how many rows the text shows (10)",
                                             .top = 10}};
    parse_command(&parser, argc, argv, &arguments, &arguments.common, NULL);
    struct error err;
    g_auto(Origin) origin = {0};
    if (!origin_open(&origin, arguments.folder, &err))
        return fail(&err);
    if (!origin.folder && !binaries->len) {
        error_format(&err, arguments.folder, 0, "%s; give a new build with --binary",
                     origin.sources->len ? "its sources are neither here nor where they were"
                                         : "it lists no sources");
        return fail(&err);
    }
    g_autoptr(Profile) profile = binaries->len ? profile_load(origin.profile, &err) : NULL;
    g_autoptr(GArray) functions = profile ? compare_binaries(profile, binaries, &err) : NULL;
    if (binaries->len && !functions)
        return fail(&err);
    g_auto(SourceChanges) changes =
        origin.folder ? sources_compare(origin.sources, origin.folder) : (SourceChanges){0};
    json_auto_t *result =
        check_json(&origin, origin.folder ? &changes : NULL, functions, arguments.max_stale / 100);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments.common.format == FORMAT_JSON)
        json_append(out, json_incref(result));
    else
        check_text(out, result, arguments.common.top, display_for_output(false));
    int status = emit(out, arguments.common.output);
    if (status || json_is_true(json_object_get(result, "fits")))
        return status;
    error_format(&err, NULL, 0, "--max-stale %g is exceeded; run `inlinesim record` and `tune` again",
                 arguments.max_stale);
    return fail(&err);
}

const struct command command_check = {
    .name = "check", .summary = "say whether a result still fits the sources", .rank = 42, .run = run};
