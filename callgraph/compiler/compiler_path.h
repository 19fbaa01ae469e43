/* Finds the compiler itself, behind the caches that pose as one. */
#ifndef CALLGRAPH_COMPILER_COMPILER_PATH_H
#define CALLGRAPH_COMPILER_COMPILER_PATH_H

#include <stdbool.h>

/* Whether a program, or the one that it links to, is a cache such as ccache. */
bool compiler_is_cache(const char *path);

/* The absolute path for a name or a path, to be freed. NULL if there is no such program. */
char *compiler_path(const char *name);

#endif
