/* What the launcher has noted of a Rust build. */
#ifndef CLI_NOTES_CRATE_NOTES_H
#define CLI_NOTES_CRATE_NOTES_H

#include "callgraph/program/remarks.h"
#include "cli/notes/note_folders.h"

/* These two do the work of the functions in notes.h. */
void crate_notes_read(struct notes *notes);
bool crate_notes_load_remarks(const struct notes *notes, struct remarks *remarks, struct error *err);

/* The build, as --llvm describes one. To be freed. */
GStrv crate_notes_options(const struct notes *notes);

#endif
