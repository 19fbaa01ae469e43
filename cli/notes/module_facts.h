/* What the IR cannot say of a module, and the build's commands and binaries do. */
#ifndef CLI_NOTES_MODULE_FACTS_H
#define CLI_NOTES_MODULE_FACTS_H

#include "callgraph/program/program.h"
#include "cli/notes/note_folders.h"

/* For a program just imported from the notes' dumps: each module's struct compile_note, or NULL. */
GPtrArray *module_notes(const struct program *program, const struct notes *notes);

/* Adds each module's binary, levels and options, and names its files from the project's folder. */
void module_facts_add(struct program *program, const struct notes *notes, const GPtrArray *of_module,
                      char *const *binary_names);

#endif
