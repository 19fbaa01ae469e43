#include "cli/record/libraries.h"

#include "callgraph/elf/linking.h"
#include "cli/record/binaries.h"

#include <glob.h>
#include <string.h>

/* A program may lie in a home folder, which is too large to search whole. */
enum { MOST_SEARCHED = 20000 };

struct search {
    struct elf_facts *facts;
    char *const *recorded;
    GHashTable *sought; /* the stems of the libraries that were loaded or given up on */
    char *top;          /* the build's folder, as far as the first binary's path shows it */
    GPtrArray *below;   /* the paths under it, nearest first; NULL until they are needed */
    GStrv libtool_path; /* the LD_LIBRARY_PATH of libtool's wrapper script */
    GPtrArray *warnings;
};

/* "libz" for "lib/libz.so.1.3", as a library's version may have moved on. To be freed. */
static char *stem_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *end = g_strrstr(name, ".so");
    return end ? g_strndup(name, (size_t)(end - name)) : g_steal_pointer(&name);
}

static const char *recorded_name(const struct search *search, const char *stem)
{
    for (char *const *name = search->recorded; *name; name++) {
        g_autofree char *own = stem_of(*name);
        if (name != search->recorded && g_str_equal(own, stem))
            return *name;
    }
    return NULL;
}

static char *top_folder(const char *program, const char *recorded)
{
    g_autofree char *end = recorded ? g_strconcat("/", recorded, NULL) : NULL;
    if (end && g_str_has_suffix(program, end))
        return g_strndup(program, MAX(strlen(program) - strlen(end), 1));
    g_autofree char *folder = g_path_get_dirname(program);
    return g_str_has_suffix(folder, "/.libs") ? g_path_get_dirname(folder) : g_steal_pointer(&folder);
}

static GStrv libtool_folders(const char *program)
{
    g_autofree char *folder = g_path_get_dirname(program), *name = g_path_get_basename(program), *text = NULL;
    g_autofree char *script = g_build_filename(folder, "..", name, NULL);
    g_autoptr(GRegex) line = g_regex_new("LD_LIBRARY_PATH=\"([^\"$]*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_str_has_suffix(folder, "/.libs") && g_file_test(script, G_FILE_TEST_IS_REGULAR) &&
                 g_file_get_contents(script, &text, NULL, NULL) && g_regex_match(line, text, 0, &match);
    g_autofree char *folders = found ? g_match_info_fetch(match, 1) : g_strdup("");
    return g_strsplit(folders, ":", -1);
}

static char *find_in(char *const *folders, const char *name)
{
    for (; *folders; folders++) {
        g_autofree char *path = g_build_filename(*folders, name, NULL);
        if (**folders && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Looks where the dynamic loader would, and then where an installed program has its libraries. */
static char *find_as_loader(const struct elf_file *dependent, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(dependent->path);
    g_autoptr(GPtrArray) own = elf_file_search_paths(dependent);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < own->len; i++)
        g_string_append_printf(list, "%s:", (const char *)own->pdata[i]);
    const char *variable = g_getenv("LD_LIBRARY_PATH");
    g_string_append_printf(list, "%s:$ORIGIN:$ORIGIN/../lib:$ORIGIN/../lib64", variable ? variable : "");
    g_auto(GStrv) folders = g_strsplit(list->str, ":", -1);
    for (char **each = folders; *each; each++) {
        GString *expanded = g_string_new(*each);
        g_string_replace(expanded, "${ORIGIN}", "$ORIGIN", 0);
        g_string_replace(expanded, "$ORIGIN", folder, 0);
        g_free(*each);
        *each = g_string_free(expanded, FALSE);
    }
    return find_in(folders, name);
}

static GPtrArray *list_below(const char *top)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(top));
    for (guint i = 0; i < paths->len && paths->len < MOST_SEARCHED; i++) {
        g_autoptr(GDir) listing = g_file_test(paths->pdata[i], G_FILE_TEST_IS_SYMLINK)
                                      ? NULL
                                      : g_dir_open(paths->pdata[i], 0, NULL);
        for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
            if (!g_str_equal(name, ".git") && !g_str_equal(name, "CMakeFiles"))
                g_ptr_array_add(paths, g_build_filename(paths->pdata[i], name, NULL));
    }
    return paths;
}

/*
 * Searches the whole build folder. If two different files match, it gives NULL: they belong to two builds,
 * and the older one would make stale code look fresh.
 */
static char *find_below(struct search *search, const char *stem)
{
    g_autofree char *found = NULL;
    if (!search->below)
        search->below = list_below(search->top);
    for (guint i = 0; i < search->below->len; i++) {
        const char *path = search->below->pdata[i];
        g_autofree char *own = binaries_is_library(path) ? stem_of(path) : NULL;
        g_autofree char *real = g_strcmp0(own, stem) ? NULL : realpath(path, NULL);
        if (real && found && !g_str_equal(real, found))
            return NULL;
        if (real && !found)
            found = g_steal_pointer(&real);
    }
    return g_steal_pointer(&found);
}

static bool is_of_system(const char *name)
{
    g_autofree char *pattern = g_strconcat("{,/usr,/usr/*}/lib*{,/*}/", name, NULL);
    glob_t found;
    bool any = !glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    globfree(&found);
    return any;
}

static bool load_library(struct search *search, const struct elf_file *dependent, const char *name,
                         struct error *err)
{
    char *stem = stem_of(name);
    if (!g_hash_table_add(search->sought, stem))
        return true;
    const char *recorded = recorded_name(search, stem);
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *path = find_in(search->libtool_path, base);
    if (!path)
        path = find_as_loader(dependent, base);
    if (!path && recorded)
        path = find_in((char *[]){search->top, NULL}, recorded);
    if (!path)
        path = find_below(search, stem);
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    struct error ignored;
    g_autoptr(ElfFacts) alone = elf_facts_new();
    if (real && elf_facts_load(alone, real, &ignored) && alone->has_probes)
        return elf_facts_load(search->facts, real, err);
    if (real && recorded)
        g_ptr_array_add(search->warnings,
                        g_strdup_printf("%s has no pseudo probes, so its functions count as stale", real));
    else if (!real && (recorded || !is_of_system(base)))
        g_ptr_array_add(
            search->warnings,
            g_strdup_printf("the library %s was not found, so any of the profile's functions in it "
                            "count as stale; give it with another --binary",
                            base));
    return true;
}

/* Each library that is loaded joins the list of files, so what it needs is looked for in turn. */
static bool load_needed(struct search *search, guint *done, struct error *err)
{
    for (; *done < search->facts->files->len; ++*done) {
        const struct elf_file *dependent = search->facts->files->pdata[*done];
        g_autoptr(GPtrArray) needed = elf_file_needed(dependent);
        for (guint i = 0; i < needed->len; i++)
            if (!load_library(search, dependent, needed->pdata[i], err))
                return false;
    }
    return true;
}

bool libraries_load(struct elf_facts *facts, const GPtrArray *given, char *const *recorded,
                    GPtrArray *warnings, struct error *err)
{
    g_autoptr(GHashTable) sought = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *real = binaries_real_path(given->pdata[i]);
        const char *path = real && g_file_test(real, G_FILE_TEST_IS_REGULAR) ? real : given->pdata[i];
        if (!elf_facts_load(facts, path, err))
            return false;
        if (binaries_is_library(path))
            g_hash_table_add(sought, stem_of(path));
    }
    const struct elf_file *program = facts->files->pdata[0];
    g_autofree char *top = top_folder(program->path, *recorded);
    g_auto(GStrv) libtool_path = libtool_folders(program->path);
    struct search search = {facts, recorded, sought, top, NULL, libtool_path, warnings};
    guint done = 0;
    bool ok = load_needed(&search, &done, err);
    for (char *const *name = recorded; ok && *name && name[1]; name++)
        ok = load_library(&search, program, name[1], err) && load_needed(&search, &done, err);
    g_clear_pointer(&search.below, g_ptr_array_unref);
    return ok;
}
