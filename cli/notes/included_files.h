/* The files that each compile read besides its own sources. */
#ifndef CLI_NOTES_INCLUDED_FILES_H
#define CLI_NOTES_INCLUDED_FILES_H

#include "cli/notes/note_folders.h"

/*
 * For each of the notes' compiles, a list of real paths: what it includes, and what went into the precompiled
 * headers and modules that it uses. For a crate, these are all its sources.
 */
GPtrArray *included_files(const struct notes *notes);

/* This takes the place of the headers of a compile that bypassed the launcher, if those are not known. */
#define UNSEEN_HEADERS "(headers of the files that were compiled without $CC)"

#endif
