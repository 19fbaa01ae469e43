#include "folder/build_folders.h"

#include "folder/guarded.h"
#include "folder/own_files.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_number(const char *name)
{
    return strspn(name, "0123456789") == strlen(name);
}

static void remove_build(const char *folder, const GPtrArray *inputs)
{
    g_autoptr(GPtrArray) names = folder_names(folder), own = own_files(folder, FOLDER_RESULT);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool ours =
            own_name(name, FOLDER_RESULT) || g_ptr_array_find_with_equal_func(own, name, g_str_equal, NULL) ||
            g_strv_contains(
                (const char *[]){"build.log", "workload.log", "functions.csv", FINISHED_FILE, NULL}, name);
        if (ours && !guarded_has(inputs, path))
            unlink(path);
    }
    rmdir(folder);
}

void build_folders_remove(const char *builds, unsigned first, const GPtrArray *inputs)
{
    g_autoptr(GPtrArray) names = folder_names(builds);
    for (guint i = 0; i < names->len; i++) {
        if (!is_number(names->pdata[i]) || g_ascii_strtoull(names->pdata[i], NULL, 10) < first)
            continue;
        g_autofree char *folder = g_build_filename(builds, names->pdata[i], NULL);
        if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
            unlink(folder);
        else
            remove_build(folder, inputs);
    }
}

/* The files are moved one by one, as `to` may still exist with files of the user's in it. */
static bool move_files(const char *from, const char *to)
{
    g_autoptr(GPtrArray) names = folder_names(from);
    mkdir(to, 0777);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *old = g_build_filename(from, names->pdata[i], NULL),
                        *new = g_build_filename(to, names->pdata[i], NULL);
        rename(old, new);
    }
    return !rmdir(from);
}

void build_folders_move_up(const char *builds)
{
    g_autofree char *pending = g_build_filename(builds, NEW_BUILDS, NULL);
    g_autoptr(GPtrArray) names = folder_names(pending);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *from = g_build_filename(pending, names->pdata[i], NULL),
                        *to = g_build_filename(builds, names->pdata[i], NULL),
                        *relative = g_build_filename("..", names->pdata[i], NULL);
        /* A failure to make the link does no harm, as the build has been moved. */
        bool linked G_GNUC_UNUSED =
            is_number(names->pdata[i]) && move_files(from, to) && !symlink(relative, from);
    }
}
