#include "cli/guard.h"

#include "callgraph/support/file.h"
#include "folder/guarded.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

GPtrArray *guard_list(void)
{
    static GPtrArray *inputs;
    if (g_once_init_enter(&inputs))
        g_once_init_leave(&inputs, g_ptr_array_new());
    return inputs;
}

char *guard_input(const char *path)
{
    guarded_add(guard_list(), path);
    return (char *)path;
}

bool guard_check(const char *path, struct error *err)
{
    return guarded_check(guard_list(), path, err);
}

bool guard_write(const char *path, const void *data, size_t size, struct error *err)
{
    return guard_check(path, err) && file_write(path, data, size, err);
}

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
