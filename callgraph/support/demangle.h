/*
 * A symbol as a person reads it, from the longest form to the shortest. All but name_tail() are to be freed.
 */
#ifndef CALLGRAPH_SUPPORT_DEMANGLE_H
#define CALLGRAPH_SUPPORT_DEMANGLE_H

#include "callgraph/support/base.h"

/* A C++ or Rust name as its author wrote it, without suffixes; any other as it is. */
char *name_demangle(const char *text);

/* "std::vector::push_back": no return type, parameters or template arguments. NULL if it is not mangled. */
char *name_plain(const char *name);

/* The end of that: "vector::push_back". */
const char *name_tail(const char *plain);

/*
 * For printing, so valid UTF-8 with no control characters: the first form and the last. `raw` keeps the
 * symbol.
 */
char *readable_name(const char *name, bool raw);
char *short_name(const char *name, bool raw);

#endif
