/* One command of the user's build. */
#ifndef LAUNCHER_LAUNCH_H
#define LAUNCHER_LAUNCH_H

#include "callgraph/compiler/words.h"
#include "launcher/layout.h"

struct launch {
    const char *workspace;
    GPtrArray *command;     /* It starts with the compiler, after any prefix such as distcc. */
    char *const *arguments; /* as the build gave them */
    char *note;             /* the folder of its note; NULL before note_start() */
};

/* One function for each mode of the launcher. Each runs the command, and gives its exit status. */
int launch_clang(struct launch *launch);
int launch_linker(struct launch *launch);
int launch_rustc(struct launch *launch);

#endif
