#include "cli/notes/note_folders.h"

#include "launcher/layout.h"

#include <glob.h>
#include <string.h>

/* The workspace's path has no special character, so `folder` needs no escaping. */
GPtrArray *note_files(const char *folder, const char *pattern)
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

GPtrArray *note_folders(const struct workspace *workspace, const char *kind)
{
    g_autofree char *pattern = g_strdup_printf(WORK_NOTES "/%s.*", kind);
    return note_files(workspace->folder, pattern);
}

GStrv note_read(const char *folder, const char *name, char separator)
{
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL, *text = NULL;
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    size_t size = 0;
    if (path)
        g_file_get_contents(path, &text, &size, NULL);
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
        *strchrnul(text + at, separator) = '\0';
        g_strv_builder_add(parts, text + at);
    }
    return g_strv_builder_end(parts);
}

struct clang_command *note_own_command(const char *folder)
{
    g_auto(GStrv) words = note_read(folder, NOTE_ARGUMENTS, '\0');
    return *words ? clang_command_read(words + 1, *words) : NULL;
}
