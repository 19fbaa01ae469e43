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

/* The end of a plain name, such as "vector::push_back". */
const char *name_tail(const char *plain);

/* name_demangle() for printing: valid UTF-8 with no control characters. `raw` keeps the symbol mangled. */
char *readable_name(const char *name, bool raw);
/* name_tail() for printing: valid UTF-8 with no control characters. `raw` keeps the symbol mangled. */
char *short_name(const char *name, bool raw);

#endif
