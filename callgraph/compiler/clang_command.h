/*
 * What a command of clang, or of GCC, says. This is the one place that knows how their options are spelled.
 */
#ifndef CALLGRAPH_COMPILER_CLANG_COMMAND_H
#define CALLGRAPH_COMPILER_CLANG_COMMAND_H

#include "callgraph/compiler/link_command.h"

enum clang_step {
    CLANG_QUERY,   /* It makes no code, as with -E or --version. */
    CLANG_COMPILE, /* It makes objects, assembly or precompiled headers. */
    CLANG_LINK,    /* It links, and may compile first. */
};

/* An option with its value, or an input. */
struct clang_argument {
    struct span words;
    const char *option; /* NULL for an input. Behind -Xclang, it is the option that is passed on. */
    const char *value;  /* the input, or a value that is a word of its own; else NULL */
};
DEFINE_ARRAY(ClangArgumentArray, struct clang_argument);

/* The texts point into `words`. */
struct clang_command {
    char *directory;
    GStrv words; /* the arguments, with response files read in */
    ClangArgumentArray *arguments;
    enum clang_step step;
    const char *output;      /* as typed; may be NULL */
    GPtrArray *sources;      /* its C, C++ and Objective-C files and headers, as typed */
    bool precompiles;        /* It makes a precompiled header. */
    GPtrArray *llvm_options; /* each as "-name=value" */
    char level;              /* one of "0123sz"; NUL if it gives none */
    const char *lto;         /* "-flto=thin" or "-flto=full"; NULL without LTO */
};

/* `arguments` lacks the compiler. `directory` is where it runs, or NULL for ours. */
struct clang_command *clang_command_read(char *const *arguments, const char *directory);
void clang_command_free(struct clang_command *command);
typedef struct clang_command ClangCommand;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClangCommand, clang_command_free)

/* Whether clang takes a file of this name for C, C++ or Objective-C. */
bool clang_is_source(const char *path);

/*
 * The command's last option that is in `options`, a list in the form that word_in() takes. NULL if it has
 * none.
 */
const char *clang_command_last(const struct clang_command *command, const char *options);

/* Whether "-fNAME" is there, and no "-fno-NAME" after it. */
bool clang_command_flag(const struct clang_command *command, const char *name);

/* The absolute paths of the precompiled headers and modules that the command may read. To be freed. */
GPtrArray *clang_command_precompiled_inputs(const struct clang_command *command);
/* The absolute paths of the precompiled headers and modules that the command makes. To be freed. */
GPtrArray *clang_command_precompiled_outputs(const struct clang_command *command);

/* With `among`, the arguments that are in `options`, a word_in() list; without it, all the others. */
GStrv clang_command_select(const struct clang_command *command, const char *options, bool among);

/* Its link, as far as the command itself shows it. */
struct link_command *clang_command_link(const struct clang_command *command);

/*
 * The arguments less those with any of `effects`, a mask of enum link_effect. NULL if there is none to
 * remove.
 */
GStrv clang_command_without(const struct clang_command *command, unsigned effects);

/* Its arguments for compiling it again, in a way that leaves the build's own files as they are. */
GStrv clang_command_harmless(const struct clang_command *command);

#endif
