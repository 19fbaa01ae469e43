/* One command of the user's build. */
#ifndef LAUNCHER_LAUNCH_H
#define LAUNCHER_LAUNCH_H

#include "callgraph/compiler/words.h"
#include "launcher/layout.h"

struct launch {
    const char *workspace;
    GPtrArray *command;     /* It starts as the compiler, after any launchers of the user's. */
    char *const *arguments; /* as the build gave them */
    char *note;             /* the folder for its notes, once there is one */
};

/* Each gives the exit status. */
int launch_clang(struct launch *launch);
int launch_linker(struct launch *launch);
int launch_rustc(struct launch *launch);

#endif
