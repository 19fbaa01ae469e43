/* Tells whether two builds of one command, with different flags of inlinesim's, were of the same program. */
#ifndef CLI_NOTES_FINGERPRINT_H
#define CLI_NOTES_FINGERPRINT_H

#include "cli/notes/note_folders.h"

/*
 * A digest of the build's own commands, and of today's bytes of the files that they read. To be freed. NULL
 * if the notes do not show them all.
 */
char *notes_fingerprint(const struct notes *notes);

#endif
