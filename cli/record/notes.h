/*
 * What went into some binaries. Each object records its command in them, so that the notes and dumps of the
 * project's other programs, and of the build system's checks, are left out.
 */
#ifndef CLI_RECORD_NOTES_H
#define CLI_RECORD_NOTES_H

#include "callgraph/program/remarks.h"
#include "cli/record/note_folders.h"

/* `binaries` holds struct elf_file. */
struct notes notes_read(const struct workspace *workspace, const GPtrArray *binaries);
void notes_clear(struct notes *notes);
typedef struct notes Notes;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Notes, notes_clear)

/* The build, as --llvm describes one. NULL if it is one that inlinesim cannot study. */
GStrv notes_options(const struct notes *notes, bool has_libraries, struct error *err);

/* `log` is the build's own, for the remarks of whatever did not go through the launcher. */
bool notes_load_remarks(const struct notes *notes, const char *log, struct remarks *remarks,
                        struct error *err);

#endif
