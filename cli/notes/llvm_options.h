/* The user's own LLVM options, of those that inlinesim models. */
#ifndef CLI_NOTES_LLVM_OPTIONS_H
#define CLI_NOTES_LLVM_OPTIONS_H

#include "cli/notes/note_folders.h"

/* Those that a file or a link may have for itself, as the facts hold them. To be freed; NULL for none. */
char *llvm_options_of_compile(const struct clang_command *command);
char *llvm_options_of_link(const struct link_command *command);

/* The others, which have one value in a simulation. NULL if the build's commands differ in one. */
GStrv llvm_options_of_build(const struct notes *notes, struct error *err);

#endif
