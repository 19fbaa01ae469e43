/* Finds the programs that we start, and names the package of one that is missing. */
#ifndef CLI_TOOLCHAIN_TOOLS_H
#define CLI_TOOLCHAIN_TOOLS_H

#include "callgraph/support/error.h"

/* A clang or a rustc, as the user names it in $CC, $CXX or $RUSTC. */
struct compiler {
    GStrv command; /* with any launcher and options, as in "ccache clang --target=..." */
    char *name;    /* the word of that command which is the compiler */
    char *path;
    char *version;    /* the first line of --version */
    char *target;     /* its triple */
    unsigned release; /* of its LLVM */
    bool rust;
};

/* `variable` is for messages. NULL on failure, as when it is no clang. */
struct compiler *compiler_find(const char *variable, const char *command, struct error *err);
struct compiler *rustc_find(const char *name, struct error *err);
void compiler_free(struct compiler *compiler);
typedef struct compiler Compiler;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compiler, compiler_free)

/* The next three give a path, to be freed, or NULL. */

/* One of LLVM's programs, of the compiler's own release. `package` lacks the release, as in "llvm". */
char *compiler_tool(const struct compiler *compiler, const char *name, const char *package,
                    struct error *err);

/* A program on the PATH. */
char *tool_find(const char *name, const char *package, struct error *err);

#endif
