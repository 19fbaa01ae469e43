/* What is particular to a Rust build: its flags, and what the launcher has noted of its crates. */
#ifndef CLI_RECORD_CRATES_H
#define CLI_RECORD_CRATES_H

#include "callgraph/program/remarks.h"
#include "cli/record/note_folders.h"

/* Whether a build command, run in that folder, is one of Rust. */
bool crates_are_built(const char *command, const char *sources);

/* Leaves a wrapper with a study's flags in the workspace, and gives its path, to be freed. `profile` is a
 * name there, or NULL. */
char *crates_write_wrapper(const struct workspace *workspace, char *const *flags, const char *profile,
                           struct error *err);

/* Fails unless the last build gave a crate inlinesim's flags. */
bool crates_check(const struct workspace *workspace, struct error *err);

/* These do the work of the functions in notes.h. */
void crates_read(struct notes *notes, const char *program);
GStrv crates_options(const struct notes *notes);
bool crates_load_remarks(const struct notes *notes, struct remarks *remarks, struct error *err);

#endif
