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
 * For a real path, to be freed. A file of the project is named from the folder in which the build runs, and
 * so is a copy of it in the build's folder. A generated one starts with "$INLINESIM_BUILD".
 */
char *project_path(const struct workspace *workspace, const char *real, enum file_origin *origin);

#endif
