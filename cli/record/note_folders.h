/* The launcher's notes on some binaries, as notes.h reads them for C and crates.h for Rust. */
#ifndef CLI_RECORD_NOTE_FOLDERS_H
#define CLI_RECORD_NOTE_FOLDERS_H

#include "cli/record/workspace.h"

struct notes {
    const struct workspace *workspace;
    GPtrArray *commands;   /* of GStrv: one for each object */
    GHashTable *binary_of; /* each of those to the index of its binary */
    GPtrArray *compiles;   /* the launcher's folders for those; with no dumps, for every compile */
    GPtrArray *links;      /* and for the binaries' own links */
    GPtrArray *dumps;      /* the folders that hold the sample loader's input */
};

#endif
