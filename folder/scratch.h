/* A temporary folder for the files of the programs that we start. */
#ifndef FOLDER_SCRATCH_H
#define FOLDER_SCRATCH_H

#include "callgraph/support/error.h"

/* Makes the folder, and gives its path. NULL on failure. */
char *scratch_new(struct error *err);

/* Removes a folder with all that is in it, and frees the path. */
void scratch_remove(char *folder);

typedef char Scratch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_remove)

#endif
