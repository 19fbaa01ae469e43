#include "cli/toolchain/export_files.h"

#include "callgraph/profile_formats/writer.h"
#include "callgraph/support/file.h"
#include "cli/guard.h"
#include "notebooks-export/builds/build_files.h"
#include "notebooks-export/results/export.h"
#include "sim/study/freshness.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *folder_prepare(const char *folder, struct error *err)
{
    char *absolute = g_mkdir_with_parents(folder, 0777) ? NULL : realpath(folder, NULL);
    if (absolute && !access(absolute, W_OK))
        return absolute;
    error_format(err, folder, 0, "cannot use this folder: %s", g_strerror(errno));
    g_free(absolute);
    return NULL;
}

bool folder_check(const char *folder, const char *name, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return guard_check(path, err);
}

static bool write_text(const char *folder, const char *name, const char *text, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return guard_write(path, text, strlen(text), err);
}

/* Whether clang takes the file as it lies: inlinesim also reads pipes, gzip, and text that clang refuses. */
static bool clang_can_read(const struct profile *profile)
{
    if (!strcmp(profile->path, "-") || !g_file_test(profile->path, G_FILE_TEST_IS_REGULAR) ||
        profile->warnings->len || profile->vtable_counts)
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

/* A binary file is only unpacked, as LLVM trusts the summary that it stores. */
static GBytes *readable_copy(const struct profile *input, struct error *err)
{
    if (clang_can_read(input))
        return file_read(input->path, err);
    bool only_packed = input->format != PROFILE_TEXT && !input->warnings->len && !input->vtable_counts &&
                       strcmp(input->path, "-") != 0 && g_file_test(input->path, G_FILE_TEST_IS_REGULAR);
    return only_packed ? file_read(input->path, err) : encode(input);
}

/* Whether the user's profile is the folder's own copy already. */
static bool lies_in(const char *folder, const struct profile *input)
{
    g_autofree char *copy = g_build_filename(folder, "input.prof", NULL);
    return clang_can_read(input) && file_same(copy, input->path);
}

/* Writes the profile to build with, and gives its name. NULL on failure. */
static const char *place_profile(const struct export *export, const struct profile *input, const char *folder,
                                 struct error *err)
{
    const char *name = export->profile ? "plan.prof" : "input.prof";
    if (!export->profile && lies_in(folder, input))
        return name;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) bytes = export->profile ? encode(export->profile) : readable_copy(input, err);
    return bytes && guard_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err) ? name
                                                                                                   : NULL;
}

static bool write_build_files(struct build_plan plan, struct error *err)
{
    /* The names of replay files hold their digests already. */
    g_autofree char *profile = g_build_filename(plan.folder, plan.profile, NULL),
                    *digest = file_digest(profile);
    plan.digest = digest ? digest : "";
    g_autoptr(GArray) files = build_files_new(&plan);
    for (guint i = 0; i < files->len; i++) {
        const struct build_file *file = &ELEMENTS(files, struct build_file)[i];
        g_autofree char *path = g_build_filename(plan.folder, file->name, NULL);
        if (!write_text(plan.folder, file->name, file->text, err))
            return false;
        if (file->executable && chmod(path, 0755))
            return error_at(err, path, 0, "%s", g_strerror(errno));
    }
    return true;
}

static bool write_replay(const struct runner *runner, const char *flags, const char *folder,
                         struct error *err)
{
    g_autoptr(GString) remarks = g_string_new(NULL);
    result_replay(remarks, runner->plan);
    g_autoptr(GString) text = g_string_append(g_string_new(flags), "-mllvm -sample-profile-inline-replay=");
    flags_append_quoted(text, folder);
    g_string_append(text, "/plan.replay\n-mllvm -sample-profile-inline-replay-scope=Module\n"
                          "-mllvm -sample-profile-inline-replay-fallback=NeverInline\n");
    return write_text(folder, "plan.replay", remarks->str, err) &&
           write_text(folder, "replay.flags", text->str, err);
}

/* Each export names its replay files anew, so those of the one before would pile up. */
static void remove_old_vetoes(const struct export *export, const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct error unused;
        if (replay_named(name) && g_strcmp0(name, export->replays[AT_COMPILE].name) &&
            g_strcmp0(name, export->replays[AT_LINK].name) && guard_check(path, &unused))
            unlink(path);
    }
}

static bool write_vetoes(const struct export *export, const char *folder, struct error *err)
{
    for (int step = AT_COMPILE; step <= AT_LINK; step++)
        if (export->replays[step].text &&
            !write_text(folder, export->replays[step].name, export->replays[step].text, err))
            return false;
    return true;
}

/* A user may edit the folder's list, and export that into the same folder. */
static bool follows_own_list(const struct setting *setting, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, CALLS_FILE, NULL);
    return !setting->orders && file_same(path, param_text(setting->values[setting_list_param(setting)]));
}

bool export_check(const char *folder, const struct profile *input, unsigned extras, struct error *err)
{
    const struct {
        const char *name;
        bool written;
    } files[] = {{"clang.flags", true},
                 {"link.flags", true},
                 {"unforced.csv", true},
                 {ORIGIN_FILE, true},
                 {"input.prof", !lies_in(folder, input)},
                 {"plan.prof", extras & EXPORT_PLAN},
                 {CALLS_FILE, extras & EXPORT_CALLS},
                 {"plan.replay", extras & EXPORT_REPLAY},
                 {"replay.flags", extras & EXPORT_REPLAY}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i].written && !folder_check(folder, files[i].name, err))
            return false;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        if (build_file_named(name) && !folder_check(folder, name, err))
            return false;
    return build_files_check_folder(folder, err);
}

bool export_write(const struct export *export, const struct runner *runner, const struct study *study,
                  const char *folder, bool replay, struct error *err)
{
    const struct profile *input = runner->testbed->profile;
    unsigned extras = (export->profile ? EXPORT_PLAN : 0) | (replay ? EXPORT_REPLAY : 0) |
                      (export->calls && !follows_own_list(&runner->setting, folder) ? EXPORT_CALLS : 0);
    const char *name =
        export_check(folder, input, extras, err) ? place_profile(export, input, folder, err) : NULL;
    if (!name)
        return false;
    /* clang.flags names the user's own profile where it can, so that it applies to a new recording too. */
    g_autofree char *copy = g_build_filename(folder, name, NULL);
    g_autofree char *own = !export->profile && clang_can_read(input) ? realpath(input->path, NULL) : NULL;
    g_autofree char *compile = export_flags(export, own ? own : copy, folder, AT_COMPILE);
    g_autofree char *link = export_flags(export, own ? own : copy, folder, AT_LINK);
    g_autoptr(GString) departures = g_string_new(NULL), origin = origin_print(study, folder, name);
    export_departures_csv(departures, export);
    bool ok =
        write_text(folder, "unforced.csv", departures->str, err) && write_vetoes(export, folder, err) &&
        (!(extras & EXPORT_CALLS) || write_text(folder, CALLS_FILE, export->calls, err)) &&
        (!replay || write_replay(runner, compile, folder, err)) &&
        write_text(folder, ORIGIN_FILE, origin->str, err) &&
        write_build_files((struct build_plan){export, runner->testbed, study, folder, name, NULL}, err) &&
        write_text(folder, "link.flags", link, err) && write_text(folder, "clang.flags", compile, err);
    if (ok)
        remove_old_vetoes(export, folder);
    return ok;
}
