/* Picks the sample loader's inputs out of a folder that a build has left IR in. */
#ifndef CALLGRAPH_COMPILER_DUMP_FOLDER_H
#define CALLGRAPH_COMPILER_DUMP_FOLDER_H

#include "callgraph/support/error.h"

/* Appends their paths, in a fixed order. */
bool dump_folder_list(GPtrArray *paths, const char *folder, struct error *err);

#endif
