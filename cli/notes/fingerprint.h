/* Finds out whether two builds were of the same program, although inlinesim gave them different flags. */
#ifndef CLI_NOTES_FINGERPRINT_H
#define CLI_NOTES_FINGERPRINT_H

#include "cli/notes/note_folders.h"

/*
 * A digest of the build's own commands, and of the present contents of the files that they read. To be freed.
 * NULL if the notes do not show all the commands and files.
 */
char *notes_fingerprint(const struct notes *notes);

#endif
