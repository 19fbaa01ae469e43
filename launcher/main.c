#include "launcher/launch.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    int end = 3;
    for (; end < argc && !g_str_equal(argv[end], "--"); end++)
        g_ptr_array_add(command, g_strdup(argv[end]));
    if (end >= argc || !command->len) {
        fputs("usage: inlinesim-launcher clang|linker|rustc WORKSPACE COMPILER... -- ARGUMENT...\n", stderr);
        return 2;
    }
    struct launch launch = {.workspace = argv[2], .command = command, .arguments = argv + end + 1};
    int status = g_str_equal(argv[1], "rustc")    ? launch_rustc(&launch)
                 : g_str_equal(argv[1], "linker") ? launch_linker(&launch)
                                                  : launch_clang(&launch);
    g_free(launch.note);
    return status;
}
