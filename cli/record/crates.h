/* What is particular to a Rust build: how it is known, and its flags. */
#ifndef CLI_RECORD_CRATES_H
#define CLI_RECORD_CRATES_H

#include "cli/record/workspace.h"

/* Whether a build command, run in that folder, is one of Rust. */
bool crates_are_built(const char *command, const char *sources);

/* Leaves a wrapper with a study's flags in the workspace, and gives its path, to be freed. `profile` is a
 * name there, or NULL. */
char *crates_write_wrapper(const struct workspace *workspace, char *const *flags, const char *profile,
                           struct error *err);

/* Fails unless the last build gave a crate inlinesim's flags. */
bool crates_check(const struct workspace *workspace, struct error *err);

#endif
