#include "notebooks-export/studies/check.h"
#include "callgraph/support/file.h"
#include "cli/arguments/options.h"
#include "cli/guard.h"
#include "cli/record/libraries.h"
#include "folder/own_files.h"
#include "inliner/setting.h"
#include "notebooks-export/builds/build_files.h"

#include <string.h>

struct arguments {
    struct common_options common;
    const char *folder;
    GPtrArray *binaries;
    double max_stale; /* in percent */
};

enum { OPTION_BINARY = 0x100, OPTION_MAX_STALE };

static const struct argp_option options[] = {
    {"binary", OPTION_BINARY, "ELF", 0,
     "a build of today's sources with the result, to compare function by function; the project's libraries "
     "are found from it",
     0},
    {"max-stale", OPTION_MAX_STALE, "PERCENT", 0, "exit with 1 if more of the samples are stale (5)", 0},
    {0},
};

static void guard_result(const char *folder)
{
    g_autoptr(GPtrArray) names = own_files(folder, FOLDER_RESULT);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        guard_input(path);
    }
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_BINARY)
        g_ptr_array_add(arguments->binaries, guard_input(argument));
    else if (key == OPTION_MAX_STALE)
        arguments->max_stale = parse_percent(state, "--max-stale", argument, 0, 100);
    else if (key == ARGP_KEY_ARG && !arguments->folder)
        guard_result(arguments->folder = argument);
    else if (key == ARGP_KEY_END && !arguments->folder)
        argp_error(state, "give the folder that `tune` or `export` wrote");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR",
    .doc = "Says whether a result of `tune` or `export` is whole and still fits the sources, and "
           "how much of it has gone stale. It builds nothing.\v"
           "Examples:\n"
           "  inlinesim check tuned\n"
           "  inlinesim check tuned --binary release/app --max-stale 10"};

/*
 * Fails if the binary was built with another result. With ThinLTO, a result's flags put a tag at the end of a
 * debug string; a binary that has no tag passes.
 */
static bool check_plan_tag(const char *folder, const struct elf_facts *binaries, const char *program,
                           struct error *err)
{
    g_autofree char *path = g_build_filename(folder, COMPILE_CONFIG, NULL), *flags = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &flags, NULL, NULL))
        return true;
    for (guint i = 0; i < binaries->names->len; i++) {
        const char *tag = strstr(binaries->names->pdata[i], " inlinesim=");
        if (tag && g_regex_match_simple("^ inlinesim=[0-9a-f]+$", tag, G_REGEX_RAW, 0) &&
            !strstr(flags, tag + 1))
            return error_at(err, program, 0, "it was built with another result than %s; build it again",
                            folder);
    }
    return true;
}

/* Fails if the binary is older than a changed source, as it would make the old code look current. */
static bool check_dates(const struct origin *origin, const struct source_changes *changes,
                        const struct elf_facts *binaries, const char *program, struct error *err)
{
    double built = NAN;
    for (guint i = 0; i < binaries->files->len; i++)
        built = fmax(built, file_modified(((const struct elf_file *)binaries->files->pdata[i])->path));
    for (guint i = 0; changes->changed && i < changes->changed->len; i++) {
        const struct source_file *source = changes->changed->pdata[i];
        g_autofree char *path = g_build_filename(origin->folder, source->path, NULL);
        if (source->share > 0 && file_modified(path) > built)
            return error_at(err, program, 0, "it is older than %s, which has changed; build it again",
                            source->path);
    }
    return true;
}

static StaleFunctionArray *compare_binaries(const struct arguments *arguments, const struct origin *origin,
                                            const struct source_changes *changes,
                                            const struct profile *profile, struct error *err)
{
    const char *program = arguments->binaries->pdata[0];
    g_autoptr(ElfFacts) binaries = elf_facts_new();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool ok = (profile->probe_based ||
               error_at(err, profile->path, 0,
                        "a profile by source line has no checksums, so leave --binary out")) &&
              libraries_load(binaries, arguments->binaries, origin->binaries, warnings, err) &&
              (binaries->has_probes ||
               error_at(err, program, 0,
                        "it has no pseudo probes, so it was stripped, or not built with this result")) &&
              check_plan_tag(arguments->folder, binaries, program, err) &&
              check_dates(origin, changes, binaries, program, err);
    if (ok)
        warn_all(warnings);
    return ok ? stale_functions(profile, binaries) : NULL;
}

static int report(const struct arguments *arguments, const struct origin *origin,
                  const struct source_changes *changes, const StaleFunctionArray *functions)
{
    json_auto_t *result = check_json(origin, changes, functions, arguments->max_stale / 100);
    g_autoptr(GString) out = g_string_new(NULL);
    if (arguments->common.format == FORMAT_JSON)
        json_append(out, json_incref(result));
    else
        check_text(out, result, arguments->common.top, display_for_output(false));
    int status = emit(out, arguments->common.output);
    if (status || flag_in(result, "fits"))
        return status;
    bool settles = !functions && changes && changes->most_stale <= arguments->max_stale / 100;
    struct error err;
    error_format(&err, NULL, 0, "--max-stale %g is exceeded; %s", arguments->max_stale,
                 settles ? "give a new build with --binary, which settles whether that code has changed"
                         : "run `inlinesim record` and `tune` again");
    return fail(&err);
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
    if (!origin_open(&origin, arguments.folder, &err) || !origin_check_files(&origin, arguments.folder, &err))
        return fail(&err);
    if (origin.without_profile)
        return report(&arguments, &origin, NULL, NULL);
    if (!origin.folder && !binaries->len) {
        error_format(&err, arguments.folder, 0, "%s; give a new build with --binary",
                     sources_first_watched(origin.sources)
                         ? "its sources are neither here nor where they were"
                         : "it lists no sources that can be watched");
        return fail(&err);
    }
    g_auto(SourceChanges) changes =
        origin.folder ? sources_compare(origin.sources, origin.folder) : (SourceChanges){0};
    g_autoptr(Profile) profile = binaries->len ? profile_load(origin.profile, &err) : NULL;
    g_autoptr(StaleFunctionArray) functions =
        profile ? compare_binaries(&arguments, &origin, &changes, profile, &err) : NULL;
    if (binaries->len && !functions)
        return fail(&err);
    return report(&arguments, &origin, origin.folder ? &changes : NULL, functions);
}

const struct command command_check = {
    .name = "check", .summary = "say whether a result still fits the sources", .rank = 42, .run = run};
