/* What clang's commands say of a build as a whole, and whether inlinesim can simulate it. */
#ifndef CLI_NOTES_BUILD_KIND_H
#define CLI_NOTES_BUILD_KIND_H

#include "cli/notes/note_folders.h"
#include "sim/study/study.h"

/* Fails, with the cause, for a build that inlinesim cannot simulate. */
bool build_kind_check(const struct notes *notes, struct error *err);

/* "-flto=thin" or "-flto=full", whichever more files have. NULL if clang compiled none for LTO. */
const char *build_kind_lto(const struct notes *notes);

/* Whether the binaries export their functions, so that a link must keep even the unused ones. */
bool build_kind_exports(const struct notes *notes);

/* Whether the user's own flags give "-fNAME" to any file. */
bool build_kind_has_flag(const struct notes *notes, const char *name);

/* Whether each link can be told to leave out pseudo probes, or the user's own flags ask for them. */
bool build_kind_allows_probes(const struct notes *notes);

/* What a result's link should do with the sections of pseudo probes, for a profile that has probes. */
enum study_probes build_kind_probes(const struct notes *notes);

#endif
