/*
 * The notes that the launcher wrote on a build's commands (see launcher/layout.h), and access to their files.
 */
#ifndef CLI_NOTES_NOTE_FOLDERS_H
#define CLI_NOTES_NOTE_FOLDERS_H

#include "callgraph/compiler/clang_command.h"
#include "cli/record/workspace.h"

/* A command that compiled objects of the binaries, or a crate. */
struct compile_note {
    char *folder;                  /* NULL if it bypassed the launcher */
    struct clang_command *command; /* as the objects record it, with inlinesim's flags; NULL for a crate */
    guint binary;
};

struct link_note {
    char *folder;                 /* NULL unless the launcher saw the compiler's command for it */
    struct link_command *command; /* as it ran; NULL for a crate */
    bool seen;                    /* Whether the link was noted. If not, `command` is from $LDFLAGS. */
    bool strips;                  /* Whether the build asked to strip, which the launcher prevented. */
};

struct notes {
    const struct workspace *workspace;
    const GPtrArray *binaries; /* of struct elf_file, the program first */
    GPtrArray *compiles;       /* of struct compile_note, in an order that is the same in every build */
    struct link_note *links;   /* one for each binary */
};

/* The folders of one kind of command, such as "link". With "*", of all. To be freed. */
GPtrArray *note_folders(const struct workspace *workspace, const char *kind);

/* The paths in a folder of the workspace that a pattern of the shell matches, sorted. To be freed. */
GPtrArray *note_files(const char *folder, const char *pattern);

/* One of the launcher's files, cut at each separator. Empty if it is not there, or if the folder is NULL. */
GStrv note_read(const char *folder, const char *name, char separator);

/* The command as the build gave it to the launcher. NULL if the folder is NULL. */
struct clang_command *note_own_command(const char *folder);

#endif
