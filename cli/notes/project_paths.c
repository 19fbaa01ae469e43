#include "cli/notes/project_paths.h"

#include "sim/study/sources.h"

#include <string.h>

static bool is_under(const char *path, const char *folder)
{
    const char *rest = path_within(path, folder);
    return rest && *rest;
}

/*
 * Finds the source that the build has copied: a file with the same bytes, whose relative path is a suffix of
 * the copy's. NULL if there is none.
 */
static char *original_of(const struct workspace *workspace, const char *copy)
{
    g_autofree char *digest = file_digest(copy);
    for (const char *end = copy + strlen(workspace->folder); digest && end; end = strchr(end + 1, '/')) {
        g_autofree char *path = g_build_filename(workspace->sources, end, NULL), *other = file_digest(path);
        if (!g_strcmp0(digest, other))
            return g_strdup(end + 1);
    }
    return NULL;
}

/*
 * The system's files are those under /usr or the compiler's own prefix. A prefix that also holds the project,
 * as a home folder may, does not count.
 */
static bool is_of_system(const struct workspace *workspace, const char *real)
{
    if (is_under(real, workspace->sources))
        return false;
    if (is_under(real, "/usr"))
        return true;
    const struct compiler *cc = workspace->cc;
    g_autofree char *compiler = cc->folder ? NULL : realpath(cc->path, NULL);
    g_autofree char *prefix = cc->folder ? g_canonicalize_filename("..", cc->folder)
                                         : g_canonicalize_filename("../..", compiler ? compiler : cc->path);
    return is_under(real, prefix) && !is_under(workspace->sources, prefix);
}

char *project_path(const struct workspace *workspace, const char *real, enum file_origin *origin)
{
    if (is_under(real, workspace->folder)) {
        char *original = original_of(workspace, real);
        *origin = original ? FILE_OF_PROJECT : FILE_GENERATED;
        g_autofree char *relative = path_between(workspace->build, real);
        return original ? original : g_strconcat("$INLINESIM_BUILD/", relative, NULL);
    }
    *origin = is_of_system(workspace, real) ? FILE_OF_SYSTEM : FILE_OF_PROJECT;
    return *origin == FILE_OF_SYSTEM ? g_strdup(real) : path_between(workspace->sources, real);
}
