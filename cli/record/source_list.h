/* Lists the project's own files that a build read. */
#ifndef CLI_RECORD_SOURCE_LIST_H
#define CLI_RECORD_SOURCE_LIST_H

#include "callgraph/graph/graph.h"
#include "cli/record/notes.h"

/* Of struct source_file, by path. Without a graph, their shares are 0. */
GArray *source_list(const struct notes *notes, const struct graph *graph);

#endif
