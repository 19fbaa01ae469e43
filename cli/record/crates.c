#include "cli/record/crates.h"

#include "notebooks-export/builds/cargo_files.h"
#include "sim/study/sources.h"

#include <glob.h>
#include <string.h>

bool crates_are_built(const char *command, const char *sources)
{
    g_autofree char *manifest = g_build_filename(sources, "Cargo.toml", NULL);
    if (g_regex_match_simple("\\b(cargo|rustc|RUSTC)\\b", command, G_REGEX_RAW, 0))
        return true;
    return g_file_test(manifest, G_FILE_TEST_EXISTS) &&
           !g_regex_match_simple("\\b(cmake|meson|configure|CC|CXX)\\b", command, G_REGEX_RAW, 0);
}

char *crates_write_wrapper(const struct workspace *workspace, char *const *flags, const char *profile,
                           struct error *err)
{
    g_autofree char *body = rustc_wrapper_body(&(struct rustc_flags){flags, .profile = profile});
    return workspace_write_script(workspace, RUSTC_WRAPPER, body, err)
               ? workspace_path(workspace, RUSTC_WRAPPER)
               : NULL;
}

/* The folder's own path is plain. */
static GPtrArray *paths_like(const char *folder, const char *pattern)
{
    g_autofree char *whole = g_build_filename(folder, pattern, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

bool crates_check(const struct workspace *workspace, struct error *err)
{
    g_autoptr(GPtrArray) notes = paths_like(workspace->folder, "notes/crate.*");
    return notes->len ||
           error_set(err, "the build optimised no crate; it must be a release build, from nothing, as in "
                          "'cargo build --release --target-dir \"$INLINESIM_BUILD\"'");
}

/* The last value of an option, however it is spelled; "" if it has none, and NULL if it is not there. */
static const char *value_of(char *const *words, const char *name)
{
    const char *value = NULL;
    for (; *words; words++) {
        const char *word = *words + (g_str_has_prefix(*words, "-C") ? 2 : 0), *end = word + strlen(name);
        if (g_str_has_prefix(word, name) && (!*end || *end == '='))
            value = *end ? end + 1 : *name == '-' && words[1] ? words[1] : "";
    }
    return value;
}

static bool is_program(char *const *command)
{
    const char *type = value_of(command, "--crate-type");
    return !type || g_str_equal(type, "bin");
}

/* Cargo links a program under a longer name, and then copies it. Without Cargo, any one will do. */
static bool makes(char *const *command, const char *digest)
{
    const char *folder = value_of(command, "--out-dir"), *name = value_of(command, "--crate-name"),
               *extra = value_of(command, "extra-filename");
    g_autofree char *path = folder && name && extra ? g_strconcat(folder, "/", name, extra, NULL) : NULL;
    g_autofree char *own = path ? file_digest(path) : NULL;
    return !path || !g_strcmp0(own, digest);
}

/* The folders have random names, and a crate's metadata is the same in every build. */
static int by_metadata(const void *left, const void *right)
{
    g_auto(GStrv) a = note_read(*(char *const *)left, "arguments", '\0'),
                  b = note_read(*(char *const *)right, "arguments", '\0');
    return g_strcmp0(value_of(a, "metadata"), value_of(b, "metadata"));
}

void crates_read(struct notes *notes, const char *program)
{
    g_autoptr(GPtrArray) all = paths_like(notes->workspace->folder, "notes/crate.*");
    g_autofree char *digest = file_digest(program);
    g_ptr_array_sort(all, by_metadata);
    for (guint i = 0; i < all->len; i++) {
        g_auto(GStrv) command = note_read(all->pdata[i], "arguments", '\0');
        g_autofree char *dumps = g_build_filename(all->pdata[i], "dumps", NULL);
        if (is_program(command) && !makes(command, digest))
            continue;
        if (is_program(command))
            g_ptr_array_add(notes->links, g_strdup(all->pdata[i]));
        g_ptr_array_add(notes->compiles, g_strdup(all->pdata[i]));
        if (g_file_test(dumps, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(notes->dumps, g_steal_pointer(&dumps));
    }
}

/* Without an option for LTO, rustc runs ThinLTO among a crate's units, unless it is told to make only one. */
static const char *lto_option(char *const *command)
{
    const char *lto = value_of(command, "lto");
    if (!lto)
        return g_strcmp0(value_of(command, "codegen-units"), "1") ? "-flto=thin" : "-Clto=off";
    if (g_str_equal(lto, "thin"))
        return "-Clto=thin";
    return g_regex_match_simple("^(off|no?|false)$", lto, 0, 0) ? "-Clto=off" : "-Clto=fat";
}

GStrv crates_options(const struct notes *notes)
{
    const GPtrArray *speakers = notes->links->len ? notes->links : notes->compiles;
    g_auto(GStrv) command = note_read(speakers->len ? speakers->pdata[0] : "", "arguments", '\0');
    const char *level = value_of(command, "opt-level");
    g_autofree char *option = g_strconcat("-O", level ? level : "3", NULL);
    return g_strdupv((char *[]){option, (char *)lto_option(command), "--gc-sections", NULL});
}

static bool load_step(struct remarks *remarks, const char *note, const char *pattern, bool at_link,
                      struct error *err)
{
    g_autoptr(GPtrArray) paths = paths_like(note, pattern);
    guint first = remarks->all->len;
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++)
        ok = remarks_load(remarks, paths->pdata[i], err);
    remarks_set_step(remarks, first, at_link);
    return ok;
}

bool crates_load_remarks(const struct notes *notes, struct remarks *remarks, struct error *err)
{
    bool ok = true;
    for (guint i = 0; ok && i < notes->compiles->len; i++)
        ok = load_step(remarks, notes->compiles->pdata[i], "remarks/*.opt.opt.yaml", false, err) &&
             load_step(remarks, notes->compiles->pdata[i], "remarks/*lto.opt.yaml", true, err) &&
             load_step(remarks, notes->compiles->pdata[i], "messages", true, err);
    return ok;
}
