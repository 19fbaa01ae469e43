/* A build's compile_commands.json. */
#ifndef CALLGRAPH_COMPILE_COMMANDS_H
#define CALLGRAPH_COMPILE_COMMANDS_H

#include "callgraph/support/error.h"

struct compile_command {
    char *directory, *file;
    GStrv options; /* without the compiler, and without those that name an output */
    bool cxx;      /* Whether the compiler was a C++ driver. */
};

/* Of struct compile_command: the first for each C or C++ file. NULL on failure. */
GArray *compile_commands_parse(const char *path, const char *text, size_t size, struct error *err);

#endif
