/* Reads the launcher's notes on a build with clang. These are callbacks of struct toolchain. */
#ifndef CLI_NOTES_CLANG_NOTES_H
#define CLI_NOTES_CLANG_NOTES_H

#include "callgraph/program/remarks.h"
#include "cli/notes/note_folders.h"

void clang_notes_read(struct notes *notes);

/* The build's `log` is read only if the launcher kept no remark, as when every command bypassed it. */
bool clang_notes_load_remarks(const struct notes *notes, const char *log, struct remarks *remarks,
                              struct error *err);

#endif
