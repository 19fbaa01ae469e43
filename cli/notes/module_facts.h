/* Completes the facts of each module with what only the build's commands and binaries show. */
#ifndef CLI_NOTES_MODULE_FACTS_H
#define CLI_NOTES_MODULE_FACTS_H

#include "callgraph/program/program.h"
#include "cli/notes/note_folders.h"

/* The struct compile_note of each module, or NULL, for a program just imported from the notes' dumps. */
GPtrArray *module_notes(const struct program *program, const struct notes *notes);

/* Sets each module's binary, levels and options, and makes its file names relative to the project. */
void module_facts_add(struct program *program, const struct notes *notes, const GPtrArray *of_module,
                      char *const *binary_names);

#endif
