/* A build's compile_commands.json. */
#ifndef CALLGRAPH_COMPILER_COMPILE_COMMANDS_H
#define CALLGRAPH_COMPILER_COMPILE_COMMANDS_H

#include "callgraph/compiler/clang_command.h"
#include "callgraph/support/error.h"

struct compile_command {
    char *directory, *file;
    GStrv environment; /* the NAME=VALUE words before the compiler */
    char *compiler;    /* without its launchers */
    char *target;      /* from a cross compiler's name, or NULL */
    struct clang_command *arguments;
    GStrv options; /* those arguments, without any that write a file or need a precompiled header */
    bool cxx;      /* Whether the compiler was a C++ driver. */
};
DEFINE_ARRAY(CompileCommandArray, struct compile_command);

/* The first command for each C or C++ file. NULL on failure. */
CompileCommandArray *compile_commands_parse(const char *path, const char *text, size_t size,
                                            struct error *err);

#endif
