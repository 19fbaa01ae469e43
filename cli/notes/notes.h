/* Reads the launcher's notes on the commands that made some binaries. */
#ifndef CLI_NOTES_NOTES_H
#define CLI_NOTES_NOTES_H

#include "cli/notes/note_folders.h"

/* `binaries` must outlast the notes. */
struct notes notes_read(const struct workspace *workspace, const GPtrArray *binaries);
void notes_clear(struct notes *notes);
typedef struct notes Notes;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Notes, notes_clear)

/* Whether each compile went through the launcher. */
bool notes_compile_with_cc(const struct notes *notes);
/* Whether each link went through the launcher. */
bool notes_link_with_cc(const struct notes *notes);
/* Whether every compile and every link went through the launcher. */
bool notes_are_complete(const struct notes *notes);

/* The files and folders that hold the sample loader's input. NULL if there are none. */
GPtrArray *notes_dumps(const struct notes *notes, struct error *err);

#endif
