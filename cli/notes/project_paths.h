/* Names the files of a build in a way that holds in any checkout. */
#ifndef CLI_NOTES_PROJECT_PATHS_H
#define CLI_NOTES_PROJECT_PATHS_H

#include "cli/record/workspace.h"

enum file_origin {
    FILE_OF_PROJECT,
    FILE_GENERATED, /* The build made it in its own folder. */
    FILE_OF_SYSTEM, /* It came with the compiler or the operating system. */
};

/*
 * The portable name for a real path, to be freed. A file of the project, or a copy of one in the build's
 * folder, is named relative to the sources' folder. A generated file starts with "$INLINESIM_BUILD", and a
 * file of the system keeps its path.
 */
char *project_path(const struct workspace *workspace, const char *real, enum file_origin *origin);

#endif
