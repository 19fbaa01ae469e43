/* Lists the project's own files that a build read. */
#ifndef CLI_NOTES_SOURCE_LIST_H
#define CLI_NOTES_SOURCE_LIST_H

#include "callgraph/graph/graph.h"
#include "cli/notes/note_folders.h"

typedef union SourceFileArray SourceFileArray;

/*
 * The sources, sorted by path, each with the share of the samples that a change to it could make stale.
 * `of_module` has the struct compile_note of each module in the graph. If both are NULL, the shares are 0.
 */
SourceFileArray *source_list(const struct notes *notes, const struct graph *graph,
                             const GPtrArray *of_module);

#endif
