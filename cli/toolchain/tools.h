/* Finds the programs that we start, and names the package of one that is missing. */
#ifndef CLI_TOOLCHAIN_TOOLS_H
#define CLI_TOOLCHAIN_TOOLS_H

#include "callgraph/support/error.h"

/* A clang or a rustc, as the user names it in $CC, $CXX or $RUSTC. */
struct compiler {
    GStrv command;         /* its path, after any prefix such as distcc, and before any options */
    unsigned prefix_words; /* how many words come before the path */
    char *name;            /* as the user gave it */
    char *path;
    char *folder;          /* where clang says that it is installed, even through a script; may be NULL */
    char *version;         /* the first line of --version */
    char *target;          /* its triple */
    unsigned release;      /* of its LLVM */
    bool lacks_llvm_tools; /* It comes without programs such as llvm-profgen, so a newer LLVM's will do. */
};

/*
 * Finds the clang of a command such as $CC. `variable` is for messages. NULL on failure, as for another
 * compiler.
 */
struct compiler *compiler_find(const char *variable, const char *command, struct error *err);
void compiler_free(struct compiler *compiler);
typedef struct compiler Compiler;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compiler, compiler_free)

/* What the compiler prints for `option`, after `others`, which may be NULL. To be freed; NULL on failure. */
char *compiler_ask(const struct compiler *compiler, char *const *others, const char *option,
                   struct error *err);

/* The first group of a regular expression that matches a line of the text, to be freed; or NULL. */
char *regex_capture(const char *text, const char *pattern);

/* Whether code for a target triple runs on this processor without an emulator. */
bool target_runs_here(const char *target);

/*
 * The path of one of LLVM's programs, of the compiler's own release. `package` is for the message, and lacks
 * the release, as in "llvm". To be freed; NULL on failure.
 */
char *compiler_tool(const struct compiler *compiler, const char *name, const char *package,
                    struct error *err);

/*
 * The path of the linker that clang takes for a name such as "ld.lld", given `options`, which may be NULL. To
 * be freed; NULL if there is none.
 */
char *compiler_linker(const struct compiler *compiler, char *const *options, const char *name);

/* The path of a program on the PATH, to be freed. If there is none, it gives NULL and names the package. */
char *tool_find(const char *name, const char *package, struct error *err);

#endif
