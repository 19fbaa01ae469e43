/* The file that a sweep adds its rows to. It is locked while it is open, so that it has one writer. */
#ifndef CLI_ROW_FILE_H
#define CLI_ROW_FILE_H

#include "sim/sweep/sweep.h"

struct row_file {
    const char *path;
    bool named; /* Whether the user named it with --resume. If not, it is removed when the sweep is done. */
    int descriptor; /* -1 unless it is open */
};

/*
 * Opens or makes the file, marks the points of its rows as done, and rewrites it with all the rows that are
 * done. Rows that cannot be used are first copied to another file. A --resume file of another sweep is
 * refused.
 */
bool row_file_open(struct row_file *file, struct sweep *sweep, const char *identity, struct error *err);

/* Writes the file anew with the rows that are done, in order. It stays open and locked. */
bool row_file_rewrite(struct row_file *file, const struct sweep *sweep, const char *identity,
                      struct error *err);

void row_file_close(struct row_file *file);

#endif
