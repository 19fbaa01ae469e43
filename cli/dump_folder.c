#include "cli/dump_folder.h"

#include <glib/gstdio.h>
#include <string.h>

/* The first that any file fits is the one. The linker's --save-temps leaves a file for every step. */
static const char *const patterns[] = {"SampleProfileLoaderPass-before\\.ll(\\.gz)?$", "\\.3\\.import\\.bc$",
                                       "\\.0\\.2\\.internalize\\.bc$", "\\.(ll|bc)(\\.gz)?$"};

static double modified(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) ? 0 : (double)status.st_mtim.tv_sec + ((double)status.st_mtim.tv_nsec / 1e9);
}

/* A dump's name starts with a count of passes, which an edit can change. The old dump then stays beside the
 * new. */
static void add_latest(GTree *found, const char *folder, const char *name)
{
    const char *module =
        g_regex_match_simple("^\\d+-[0-9a-f]+-module-", name, G_REGEX_RAW, 0) ? strchr(name, '-') : name;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const char *other = g_tree_lookup(found, module);
    int order = other ? COMPARE(modified(path), modified(other)) : 1;
    if (order > 0 || (!order && strcmp(path, other) > 0))
        g_tree_replace(found, g_strdup(module), g_steal_pointer(&path));
}

static int by_text(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

bool dump_folder_list(GPtrArray *paths, const char *folder, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);
    if (!listing)
        return error_at(err, folder, 0, "%s", failure->message);
    g_autoptr(GTree) found = g_tree_new_full(by_text, NULL, g_free, g_free);
    for (size_t p = 0; p < G_N_ELEMENTS(patterns) && !g_tree_nnodes(found); p++, g_dir_rewind(listing))
        for (const char *name = NULL; (name = g_dir_read_name(listing));)
            if (g_regex_match_simple(patterns[p], name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
                add_latest(found, folder, name);
    for (GTreeNode *node = g_tree_node_first(found); node; node = g_tree_node_next(node))
        g_ptr_array_add(paths, g_strdup(g_tree_node_value(node)));
    return g_tree_nnodes(found) ||
           error_at(err, folder, 0,
                    "no .ll or .bc file here; give the folder that -mllvm -ir-dump-directory names");
}
