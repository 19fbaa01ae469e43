/*
 * Exports a run's levels as options for LLVM's ForceFunctionAttrsPass. That pass runs first in the compile
 * step of an optimised file. It adds attributes, and then removes some.
 *
 * It also adds them to `optnone` functions. Every pass still skips those, but the verifier rejects the
 * combination. The `optnone` functions in the facts are excluded by name. There may be others, so a build
 * that adds attributes runs without the verifier.
 */
#ifndef SIM_EXPORT_LEVELS_H
#define SIM_EXPORT_LEVELS_H

#include "inliner/plan/levels.h"
#include "sim/testbed.h"

/* Reading bitcode runs the verifier too, unless LLVM has this option. */
#define UNVERIFIED_BITCODE "-disable-auto-upgrade-debug-info"

/* The options that switch the verifier off in an LTO link with lld, gold or GNU ld. */
#define UNVERIFIED_LINK "-Xlinker -plugin-opt=disable-verify\n-Xlinker -plugin-opt=" UNVERIFIED_BITCODE "\n"

struct level_options {
    GPtrArray *for_all, *by_name; /* as opt takes them */
    bool marks;                   /* Whether any adds an attribute. */
    size_t changed;               /* the names whose level is not that of the user's build */
};

struct level_options level_options_for(const struct runner *runner);
/* Returns the options that give all functions of any program one level, which may be OPTIMIZE_UNSET. */
struct level_options level_options_for_all(enum optimize_for level);
void level_options_clear(struct level_options *options);

/* A file for the options that name functions, as they may be too many for a command line. */
struct level_file {
    char *text; /* clang's configuration file, or rustc's file of arguments; NULL if there are none */
    char *name; /* It includes a digest of the text, as a replay file's name does. */
};

struct level_file level_file_for(const struct level_options *options, bool rust);
void level_file_clear(struct level_file *file);

/* Whether level_file_for() could give a file this name. */
bool level_file_named(const char *name);

#endif
