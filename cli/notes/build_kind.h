/* What the commands say of a build as a whole, and whether inlinesim can study it. */
#ifndef CLI_NOTES_BUILD_KIND_H
#define CLI_NOTES_BUILD_KIND_H

#include "cli/notes/note_folders.h"
#include "sim/study/study.h"

/* Fails, with the cause, for a build that inlinesim cannot simulate. */
bool build_kind_check(const struct notes *notes, struct error *err);

/* "-flto=thin" or "-flto=full" if any file is compiled for LTO; else NULL. */
const char *build_kind_lto(const struct notes *notes);

/* Whether the binaries offer their functions to others, so that a link must keep them. */
bool build_kind_exports(const struct notes *notes);

/* Whether the user's own flags give any file "-fNAME". Not for Rust. */
bool build_kind_has_flag(const struct notes *notes, const char *name);

/* Whether each link can be told to leave out pseudo probes, or the user's own flags ask for them. */
bool build_kind_allows_probes(const struct notes *notes);

/* For a build whose profile has probes. */
enum study_probes build_kind_probes(const struct notes *notes);

#endif
