/* Finds the options for LLVM that the user's build has, as far as inlinesim models them. */
#ifndef CLI_NOTES_LLVM_OPTIONS_H
#define CLI_NOTES_LLVM_OPTIONS_H

#include "cli/notes/note_folders.h"

/* A compile's options that may differ from module to module, in one text. To be freed; NULL for none. */
char *llvm_options_of_compile(const struct clang_command *command);

/* A link's options that may differ from the compiles', in one text. To be freed; NULL for none. */
char *llvm_options_of_link(const struct link_command *command);

/*
 * The options that a simulation has only one value for. It fails with NULL if the commands disagree on one.
 */
GStrv llvm_options_of_build(const struct notes *notes, struct error *err);

#endif
