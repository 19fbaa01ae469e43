/*
 * The levels of a run, as options for LLVM's ForceFunctionAttrsPass. That runs first in the compile step of
 * an optimised file, adds attributes, and then removes some.
 *
 * It would mark an `optnone` function too, which every pass goes on skipping, but the verifier refuses. Those
 * in the facts are spared by name. For any other, a build that adds marks goes without the verifier.
 */
#ifndef SIM_EXPORT_LEVELS_H
#define SIM_EXPORT_LEVELS_H

#include "inliner/plan/levels.h"
#include "sim/testbed.h"

/* Reading bitcode runs the verifier too, unless LLVM has this option. */
#define UNVERIFIED_BITCODE "-disable-auto-upgrade-debug-info"

/* What lld, gold and GNU ld take for that, if the link has LTO. */
#define UNVERIFIED_LINK "-Xlinker -plugin-opt=disable-verify\n-Xlinker -plugin-opt=" UNVERIFIED_BITCODE "\n"

struct level_options {
    GPtrArray *for_all, *by_name; /* as opt takes them */
    bool marks;                   /* Whether any adds an attribute. */
    size_t changed;               /* the names whose level is not that of the user's build */
};

struct level_options level_options_for(const struct runner *runner);
/* Those that give any program's functions a level, which may be OPTIMIZE_UNSET. */
struct level_options level_options_for_all(enum optimize_for level);
void level_options_clear(struct level_options *options);

/* The options by name, which may be too many for a command. */
struct level_file {
    char *text; /* clang's configuration file, or rustc's file of arguments; NULL if there are none */
    char *name; /* It holds a digest of the text, as a replay file's does. */
};

struct level_file level_file_for(const struct level_options *options, bool rust);
void level_file_clear(struct level_file *file);

/* Whether level_file_for() could give a file this name. */
bool level_file_named(const char *name);

#endif
