/* What a command of rustc says. */
#ifndef CALLGRAPH_COMPILER_RUSTC_COMMAND_H
#define CALLGRAPH_COMPILER_RUSTC_COMMAND_H

#include "callgraph/compiler/words.h"

/*
 * The last value of an option such as "--out-dir", or of a codegen option such as "opt-level", however it is
 * spelled. It is "" if the option has none, and NULL if the option is not there.
 */
const char *rustc_option(char *const *words, const char *name);

/*
 * Whether the command optimises a crate of the program. Cargo's queries, build scripts and procedural macros
 * do not.
 */
bool rustc_optimises_crate(char *const *words);

/* Where Cargo has it write, with a suffix such as ".d". To be freed; NULL if the command is not Cargo's. */
char *rustc_output(char *const *words, const char *suffix);

#endif
