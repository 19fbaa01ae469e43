/* Makes and reads the file in which an instrumented program counts (recorder/native/counts.h). */
#ifndef CALLGRAPH_NATIVE_COUNTS_FILE_H
#define CALLGRAPH_NATIVE_COUNTS_FILE_H

#include "callgraph/support/error.h"
#include "recorder/native/counts.h"

/* Makes an empty one, whose tree may take `capacity` bytes. The file is sparse. */
bool counts_file_create(const char *path, uint32_t capacity, struct error *err);

struct counted_tree {
    struct counts_header *header;
    char *shape;
    char *sums; /* the planes of all threads, added up */
};

/* counted_tree_clear() follows even on failure. */
bool counts_file_read(struct counted_tree *counts, const char *path, struct error *err);
void counted_tree_clear(struct counted_tree *counts);
typedef struct counted_tree CountedTree;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CountedTree, counted_tree_clear)

#endif
