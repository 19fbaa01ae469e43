/* Finds functions by what a person types. */
#ifndef SIM_EXPLAIN_NAME_PATTERN_H
#define SIM_EXPLAIN_NAME_PATTERN_H

#include "callgraph/graph/graph.h"

/* Every name in a graph, which must outlive it. */
struct name_index *name_index_new(const struct graph *graph);
void name_index_free(struct name_index *index);
typedef struct name_index NameIndex;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameIndex, name_index_free)

/*
 * Returns the set of names that match a pattern, or NULL. It tries these in order, and stops at the first
 * that matches any name: the symbol; the demangled or plain name; the plain name without outer scopes; a
 * pattern with * and ?.
 */
GHashTable *name_index_match(const struct name_index *index, const char *pattern);

/* The error for a pattern that fits nothing, with the nearest names. */
void name_index_suggest(const struct name_index *index, const char *pattern, struct error *err);

#endif
