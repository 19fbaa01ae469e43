/* What the IR cannot say, and the binaries do: which of them each module is in, and what each exports. */
#ifndef CLI_RECORD_LINKS_H
#define CLI_RECORD_LINKS_H

#include "callgraph/program/program.h"
#include "cli/record/note_folders.h"

/* For a program that was imported from the notes' dumps. `binaries` holds struct elf_file, beside `names`. */
void links_describe(struct program *program, const struct notes *notes, const GPtrArray *binaries,
                    char *const *names);

#endif
