#include "folder/export_files.h"

#include "callgraph/profile_formats/writer.h"
#include "callgraph/support/file.h"
#include "folder/guarded.h"
#include "folder/portable_paths.h"
#include "inliner/step_options.h"
#include "notebooks-export/builds/build_files.h"
#include "notebooks-export/results/export.h"
#include "sim/export/flags.h"
#include "sim/report/saved_tuning.h"
#include "sim/study/origin.h"

#include <string.h>

#define INPUT_PROFILE "input.prof"
#define DEPARTURES "unforced.csv"

bool export_allows(const struct setting *setting, struct error *err)
{
    return setting->values[P_CGSCC] != 0 || error_set(err, "no real build has cleanup=0");
}

/* A symbolic link may give the folder a second path. A build may use either, so both are checked. */
struct out_folder *export_open_folder(const char *typed, const GPtrArray *inputs, struct error *err)
{
    g_autofree char *absolute = g_canonicalize_filename(typed, NULL);
    g_autoptr(OutFolder) folder =
        build_files_check_folder(absolute, err) ? out_folder_open(typed, FOLDER_RESULT, inputs, err) : NULL;
    return folder && build_files_check_folder(folder->path, err) ? g_steal_pointer(&folder) : NULL;
}

/*
 * Whether clang can read the profile's file as it is. inlinesim also reads pipes, gzip, and text that clang
 * refuses.
 */
static bool clang_can_read(const struct profile *profile)
{
    if (!profile_file_suits_clang(profile))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(profile->path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) >= 2 &&
           memcmp(g_mapped_file_get_contents(file), "\x1f\x8b", 2) != 0;
}

static GBytes *encode(const struct profile *profile)
{
    struct error unused;
    bool text = !profile->hashed_names && !profile->symbols && !profile->partial &&
                !profile->fs_discriminators && profile->unique_names && profile_fits_text(profile, &unused);
    return g_string_free_to_bytes(
        text ? profile_write_text(profile)
             : profile_write_extbinary(profile, profile->hashed_names ? EXTBINARY_MD5 : 0));
}

/*
 * The bytes of a profile that clang can read. A binary profile is unpacked but not encoded again, since LLVM
 * uses the summary that is stored in it.
 */
static GBytes *readable_copy(const struct profile *input, struct error *err)
{
    bool as_it_is = input->format == PROFILE_TEXT ? clang_can_read(input) : profile_file_suits_clang(input);
    return as_it_is ? file_read(input->path, err) : encode(input);
}

bool export_check(const char *folder, const struct profile *input, bool flags_only, const GPtrArray *inputs,
                  struct error *err)
{
    g_autoptr(GPtrArray) names = folder_names(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool stays = g_str_equal(name, INPUT_PROFILE)
                         ? clang_can_read(input) && file_same(path, input->path)
                         : flags_only && (g_str_equal(name, PLAN_PROFILE) || g_str_equal(name, CALLS_FILE));
        if (own_name(name, FOLDER_RESULT) && !stays && !guarded_check(inputs, path, err))
            return false;
    }
    return true;
}

/*
 * The path of the profile for clang.flags. That is the user's own file where possible, so that the flags also
 * apply to a new recording. The folder's copy is named instead if the path could not be relative or absolute
 * like the other paths, or if the file is in a recorded study, which may not be committed with the result.
 */
static char *profile_in_flags(const struct export *export, const struct export_request *request,
                              const char *name)
{
    const struct profile *input = request->runner->testbed->profile;
    if (!export->profile && clang_can_read(input) && !study_recorded_build(request->study)) {
        bool absolute = g_path_is_absolute(request->named);
        g_autofree char *own = absolute ? realpath(input->path, NULL) : portable_path(input->path);
        if (own && absolute == (bool)g_path_is_absolute(own))
            return g_steal_pointer(&own);
    }
    return g_build_filename(request->named, name, NULL);
}

static void add_replay(GTree *files, const struct export_request *request, const char *flags)
{
    g_autoptr(GString) remarks = g_string_new(NULL);
    result_replay(remarks, request->runner);
    g_autofree char *path = g_build_filename(request->named, "plan.replay", NULL);
    g_autoptr(GString) text = g_string_append(g_string_new(flags), "-mllvm -sample-profile-inline-replay=");
    flags_append_quoted(text, path);
    g_string_append(text, "\n-mllvm -sample-profile-inline-replay-scope=Module\n"
                          "-mllvm -sample-profile-inline-replay-fallback=NeverInline\n");
    out_files_add_text(files, "plan.replay", remarks->str);
    out_files_add_text(files, "replay.flags", text->str);
}

static void add_flags(GTree *files, const struct export *export, const struct export_request *request,
                      const char *name, const char *digest)
{
    g_autofree char *profile = profile_in_flags(export, request, name);
    g_autofree char *compile = export_flags(export, profile, request->named, AT_COMPILE);
    g_autofree char *link = export_flags(export, profile, request->named, AT_LINK);
    g_autofree char *copy = g_build_filename(request->named, name, NULL);
    bool has_copy = g_str_equal(profile, copy) && *compile;
    g_autofree char *tagged = has_copy ? flags_with_plan_tag(compile, digest) : g_strdup(compile);
    out_files_add_text(files, "clang.flags", tagged);
    out_files_add_text(files, "link.flags", link);
    if (request->replay)
        add_replay(files, request, compile);
    for (int step = AT_COMPILE; step <= AT_LINK; step++)
        if (export->replays[step].text)
            out_files_add_text(files, export->replays[step].name, export->replays[step].text);
    if (export->level_file.text)
        out_files_add_text(files, export->level_file.name, export->level_file.text);
}

static void add_build_files(GTree *files, const struct export *export, const struct export_request *request,
                            const char *name, const char *digest)
{
    g_autoptr(BuildFileArray) made =
        build_files_new(&(struct build_plan){.export = export,
                                             .testbed = request->runner->testbed,
                                             .study = request->study,
                                             .folder = request->folder,
                                             .profile = export->rival == RIVAL_NO_PROFILE ? NULL : name,
                                             .digest = digest});
    for (guint i = 0; i < made->len; i++)
        out_files_add_text(files, made->at[i].name, made->at[i].text);
}

/* A user may edit the folder's list, and export that into the same folder. */
static bool follows_own_list(const struct setting *setting, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, CALLS_FILE, NULL);
    return !setting->directives && file_same(path, param_text(setting->values[setting_list_param(setting)]));
}

/*
 * The "files" of origin.json, from name to digest. The digest is null for a file that no build reads, and for
 * an earlier file that stays only because it is an input.
 */
static json_t *list_files(GTree *files, const char *folder, const GPtrArray *inputs)
{
    static const char *const unread[] = {CALLS_FILE, DEPARTURES, TUNING_FILE, NULL};
    json_t *list = json_object();
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        g_autofree char *digest =
            g_strv_contains(unread, g_tree_node_key(file)) ? NULL : bytes_digest(g_tree_node_value(file));
        json_object_set_new(list, g_tree_node_key(file), digest ? json_string(digest) : json_null());
    }
    g_autoptr(GPtrArray) earlier = own_files(folder, FOLDER_RESULT);
    for (guint i = 0; i < earlier->len; i++) {
        g_autofree char *path = g_build_filename(folder, earlier->pdata[i], NULL);
        if (guarded_has(inputs, path) && !json_object_get(list, earlier->pdata[i]))
            json_object_set_new(list, earlier->pdata[i], json_null());
    }
    return list;
}

/*
 * The spec of the exported setting, to be freed. NULL for the build without a profile, which no policy gives.
 */
static char *own_spec(const struct export *export, const struct runner *runner)
{
    struct setting setting =
        setting_for_list(&runner->applied, export->profile, export->calls ? CALLS_FILE : "");
    if (export->rival)
        setting_set(&setting, P_OPTIMIZE_FOR, rival_level(export->rival));
    return export->rival == RIVAL_NO_PROFILE ? NULL : setting_spec(&setting);
}

bool export_add_files(GTree *files, const struct export *export, const struct export_request *request,
                      struct error *err)
{
    const struct testbed *testbed = request->runner->testbed;
    const struct study *study = request->study;
    if (study_recorded_build(study) &&
        !flags_check_against(&export->for_clang, export->profile, study->options, err))
        return false;
    const char *name = export->profile ? PLAN_PROFILE : INPUT_PROFILE;
    GBytes *profile = export->profile ? encode(export->profile) : readable_copy(testbed->profile, err);
    if (!profile)
        return false;
    /* The plan's other files have a digest in their names, so only the profile needs one here. */
    g_autofree char *digest = bytes_digest(profile);
    out_files_add(files, name, profile);
    add_flags(files, export, request, name, digest);
    add_build_files(files, export, request, name, digest);
    if (export->calls && !follows_own_list(&request->runner->setting, request->folder))
        out_files_add_text(files, CALLS_FILE, export->calls);
    GString *departures = g_string_new(NULL);
    export_departures_csv(departures, export);
    out_files_add(files, DEPARTURES, g_string_free_to_bytes(departures));
    g_autofree char *spec = own_spec(export, request->runner);
    GString *origin = origin_print(request->study, testbed->graph, request->folder, name, spec,
                                   list_files(files, request->folder, request->inputs));
    out_files_add(files, ORIGIN_FILE, g_string_free_to_bytes(origin));
    return true;
}

struct export *export_run(GTree *files, const struct out_folder *folder, const struct runner *runner,
                          const struct study *study, struct export_options options, struct error *err)
{
    if (!step_options_allow_export(runner->testbed->program, &runner->setting, err))
        return NULL;
    g_autoptr(Export) export = export_new(runner, options.force_profile);
    const struct export_request request = {runner,        study,          folder->path,
                                           folder->typed, folder->inputs, options.replay};
    return export_add_files(files, export, &request, err) ? g_steal_pointer(&export) : NULL;
}
