#include "cli/toolchain/private_file.h"

char *private_file(const char *name, struct error *err)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *built = g_build_filename(folder, name, NULL);
    g_autofree char *installed = g_build_filename(folder, "../lib/inlinesim", name, NULL);
    char *path = realpath(g_file_test(built, G_FILE_TEST_EXISTS) ? built : installed, NULL);
    if (!path)
        error_format(err, installed, 0, "this part of inlinesim is missing; install it again");
    return path;
}
