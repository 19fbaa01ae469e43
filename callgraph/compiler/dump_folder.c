#include "callgraph/compiler/dump_folder.h"

#include "callgraph/compiler/ir_file.h"
#include "callgraph/support/file.h"

#include <string.h>

/*
 * Only the first pattern that matches any file is used, since the linker's --save-temps leaves a file for
 * every step of LTO.
 */
static const char *const patterns[] = {"SampleProfileLoaderPass-before\\.ll(\\.gz)?$", "\\.3\\.import\\.bc$",
                                       "\\.0\\.2\\.internalize\\.bc$", "\\.(ll|bc)(\\.gz)?$"};

/*
 * The part of a dump's name that identifies its module. The name starts with a count of passes, which an edit
 * can change, and goes on with a hash of the source's path.
 */
static const char *module_of(const char *name)
{
    return g_regex_match_simple("^\\d+-[0-9a-f]+-module-", name, G_REGEX_RAW, 0) ? strchr(name, '-') : name;
}

/*
 * Tells apart dumps that have the same hash. The hash is of the path as it was typed, which under recursive
 * make can be the same for sources in different directories. Rust also dumps one module at both steps of LTO.
 */
static char *origin_of(const char *path)
{
    struct error ignored; /* The importer reports it. */
    g_autoptr(GBytes) bytes = file_read(path, &ignored);
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autofree char *directory = ir_file_directory(data, size);
    return g_strdup_printf("%d%s", ir_file_is_from_link(data, size), directory);
}

static int by_module(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    int order = strcmp(module_of(a), module_of(b));
    return order ? order : strcmp(a, b);
}

/* Of names that share a hash, adds the latest for each source. */
static void add_latest(GPtrArray *paths, const char *folder, char *const *names, guint count)
{
    g_autoptr(GTree) found = g_tree_new_full(compare_text_keys, NULL, g_free, g_free);
    for (guint i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autofree char *origin = count > 1 ? origin_of(path) : g_strdup("");
        const char *other = g_tree_lookup(found, origin);
        if (!other || file_modified(path) >= file_modified(other))
            g_tree_replace(found, g_steal_pointer(&origin), g_steal_pointer(&path));
    }
    for (GTreeNode *node = g_tree_node_first(found); node; node = g_tree_node_next(node))
        g_ptr_array_add(paths, g_strdup(g_tree_node_value(node)));
}

static GPtrArray *list_names(const char *folder, const char *pattern)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        if (g_regex_match(regex, name, 0, NULL))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_module);
    return names;
}

static void add_files(GPtrArray *paths, const char *folder, const char *pattern)
{
    g_autoptr(GPtrArray) list = list_names(folder, pattern);
    char *const *names = (char *const *)list->pdata;
    for (guint first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && !strcmp(module_of(names[first]), module_of(names[end])))
            end++;
        add_latest(paths, folder, names + first, end - first);
    }
}

/* A relative -ir-dump-directory leaves a folder wherever the compiler ran. */
static void add_dumps_below(GPtrArray *paths, const char *top)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(top));
    for (guint f = 0; f < folders->len; f++) {
        add_files(paths, folders->pdata[f], patterns[0]);
        g_autoptr(GPtrArray) names = list_names(folders->pdata[f], "^[^.]");
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *path = g_build_filename(folders->pdata[f], names->pdata[i], NULL);
            if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
}

bool dump_folder_list(GPtrArray *paths, const char *folder, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);
    if (!listing)
        return error_at(err, folder, 0, "%s", failure->message);
    guint before = paths->len;
    for (size_t p = 0; p < G_N_ELEMENTS(patterns) && paths->len == before; p++)
        add_files(paths, folder, patterns[p]);
    if (paths->len == before)
        add_dumps_below(paths, folder);
    return paths->len > before ||
           error_at(err, folder, 0,
                    "no .ll or .bc file here; give the folder that -mllvm -ir-dump-directory names");
}
