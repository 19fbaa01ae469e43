#include "cli/export_files.h"

#include "callgraph/profile_formats/writer.h"
#include "callgraph/support/file.h"
#include "notebooks-export/results/run.h"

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

static bool write_text(const char *folder, const char *name, const char *text, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_write(path, text, strlen(text), err);
}

static bool same_file(const char *a, const char *b)
{
    struct stat x, y;
    return !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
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
    bool only_packed = input->format != PROFILE_TEXT && !input->warnings->len && !input->vtable_counts &&
                       strcmp(input->path, "-") != 0 && g_file_test(input->path, G_FILE_TEST_IS_REGULAR);
    return only_packed ? file_read(input->path, err) : encode(input);
}

/* Gives the absolute path of the profile to build with, after writing it if it is not the user's own. */
static char *place_profile(const struct export *export, const struct profile *input, const char *folder,
                           struct error *err)
{
    char *own = !export->profile && clang_can_read(input) ? realpath(input->path, NULL) : NULL;
    if (own)
        return own;
    g_autofree char *path = g_build_filename(folder, export->profile ? "plan.prof" : "input.prof", NULL);
    if (same_file(path, input->path)) {
        error_format(err, path, 0, "this is the input, and would be replaced; choose another --out");
        return NULL;
    }
    g_autoptr(GBytes) bytes = export->profile ? encode(export->profile) : readable_copy(input, err);
    return bytes && file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err)
               ? g_steal_pointer(&path)
               : NULL;
}

static bool write_departures(const struct export *export, const char *folder, struct error *err)
{
    static const char *const kinds[] = {
        [DEPARTURE_MISSED] = "missed", [DEPARTURE_EXTRA] = "extra", [DEPARTURE_PROMOTION] = "promotion"};
    static const struct column columns[] = {{.key = "kind"},
                                            {.key = "caller"},
                                            {.key = "callee"},
                                            {.key = "context"},
                                            {.key = "count"},
                                            {.key = "cause"},
                                            {0}};
    g_autoptr(GString) out = g_string_new(NULL);
    table_csv_header(out, columns);
    for (guint i = 0; i < export->departures->len; i++) {
        const struct departure *each = &ELEMENTS(export->departures, struct departure)[i];
        json_auto_t *row =
            json_pack("{ss so so so so ss}", "kind", kinds[each->kind], "caller", json_text(each->caller),
                      "callee", json_text(each->callee), "context", json_text(each->context), "count",
                      json_figure(each->count), "cause", each->cause);
        table_csv_row(out, columns, row);
    }
    return write_text(folder, "unforced.csv", out->str, err);
}

static bool write_replay(const struct runner *runner, const char *flags, const char *folder,
                         struct error *err)
{
    g_autoptr(GString) remarks = g_string_new(NULL);
    result_remarks(remarks, runner->plan);
    g_autoptr(GString) text = g_string_append(g_string_new(flags), "-mllvm -sample-profile-inline-replay=");
    flags_append_quoted(text, folder);
    g_string_append(text, "/plan.replay\n-mllvm -sample-profile-inline-replay-scope=Module\n"
                          "-mllvm -sample-profile-inline-replay-fallback=NeverInline\n");
    return write_text(folder, "plan.replay", remarks->str, err) &&
           write_text(folder, "replay.flags", text->str, err);
}

bool export_write(const struct export *export, const struct runner *runner, const char *folder, bool replay,
                  struct error *err)
{
    g_autofree char *profile = place_profile(export, runner->testbed->profile, folder, err);
    if (!profile)
        return false;
    g_autofree char *compile = flags_text(&export->for_clang, profile, FLAGS_COMPILE);
    g_autofree char *link = flags_text(&export->for_clang, profile, FLAGS_LINK);
    return write_departures(export, folder, err) && (!replay || write_replay(runner, compile, folder, err)) &&
           write_text(folder, "link.flags", link, err) && write_text(folder, "clang.flags", compile, err);
}

void export_describe(GString *out, const struct export *export, const char *folder)
{
    g_autofree char *shown = readable_name(folder, true);
    if (export->profile)
        g_string_append_printf(out, "The plan's %zu inlinings are marked in %s/plan.prof.\n", export->planned,
                               shown);
    else
        g_string_append(out, "This is LLVM's own policy, so the flags suffice.\n");
    if (export->departures->len)
        g_string_append_printf(
            out,
            "Cannot be forced: %zu inlinings missed, %zu extra, %zu bare promotions; see %s/unforced.csv.\n",
            export->missed, export->extra, export->departures->len - export->missed - export->extra, shown);
    g_string_append_printf(
        out,
        "Build with these in place of your -fprofile-sample-use:\n  clang @%s/clang.flags ...\n"
        "With LTO, also link with @%s/link.flags.\n",
        shown, shown);
}
