#include "callgraph/compiler/compiler_path.h"

#include "callgraph/compiler/words.h"

#include <stdlib.h>

bool compiler_is_cache(const char *path)
{
    g_autofree char *real = realpath(path, NULL), *name = g_path_get_basename(real ? real : path);
    return word_in(name, "ccache sccache buildcache");
}

/* A cache that is started under a compiler's name runs the next one of that name on the PATH. */
char *compiler_path(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name), *base = g_path_get_basename(name);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    bool posing = path && compiler_is_cache(path);
    for (char **folder = folders; posing && *folder; folder++) {
        g_free(path);
        path = g_build_filename(*folder, base, NULL);
        posing = !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) || compiler_is_cache(path);
    }
    return path && !posing ? g_canonicalize_filename(path, NULL) : NULL;
}
