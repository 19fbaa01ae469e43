/* A temporary folder for the files of the programs that we start. */
#ifndef FOLDER_SCRATCH_H
#define FOLDER_SCRATCH_H

#include "callgraph/support/error.h"

/* Its path; NULL on failure. scratch_remove() takes it with all that is in it, and frees the path. */
char *scratch_new(struct error *err);
void scratch_remove(char *folder);

typedef char Scratch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_remove)

#endif
