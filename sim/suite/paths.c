#include "sim/suite/paths.h"

#include "sim/study/study.h"

#include <stdlib.h>

static GPtrArray *studies_in(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = study_recognise(folder) ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name != '.' && g_file_test(path, G_FILE_TEST_IS_DIR) && study_recognise(path))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_text_elements);
    return paths;
}

bool suite_recognise(const char *path)
{
    g_autoptr(GPtrArray) paths = studies_in(path);
    return paths->len;
}

bool suite_takes(const char *path)
{
    return study_recognise(path) || suite_recognise(path);
}

/* A shell completes a folder's name with a slash, which is no part of the name that rows have. */
static bool add_study(GPtrArray *studies, const char *path, struct error *err)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    if (studies->len == SUITE_STUDY_LIMIT)
        return error_at(err, path, 0, "a suite has at most %d studies", SUITE_STUDY_LIMIT);
    g_ptr_array_add(studies, g_strndup(path, length));
    return true;
}

bool suite_add_path(GPtrArray *studies, const char *path, struct error *err)
{
    if (study_recognise(path))
        return add_study(studies, path, err);
    g_autoptr(GPtrArray) inside = studies_in(path);
    if (!inside->len)
        return error_at(err, path, 0, "%s",
                        g_file_test(path, G_FILE_TEST_EXISTS)
                            ? "a suite is made of studies, and this is neither a study nor a folder of them"
                            : "there is no such study");
    for (guint i = 0; i < inside->len; i++)
        if (!add_study(studies, inside->pdata[i], err))
            return false;
    return true;
}

bool suite_check_distinct(const GPtrArray *studies, struct error *err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (guint i = 0; i < studies->len; i++) {
        const char *path = studies->pdata[i];
        g_autofree char *folder =
            g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
        char *real = realpath(folder, NULL);
        const char *earlier = real ? g_hash_table_lookup(seen, real) : NULL;
        if (real)
            g_hash_table_insert(seen, real, (char *)path);
        if (earlier)
            return error_at(err, path, 0,
                            "this study is given twice, first as %s, and would count twice in the means",
                            earlier);
    }
    return true;
}
