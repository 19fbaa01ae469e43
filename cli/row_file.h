/* The file that a sweep adds its rows to. It is locked while it is open, so that it has one writer. */
#ifndef CLI_ROW_FILE_H
#define CLI_ROW_FILE_H

#include "sim/sweep/sweep.h"

struct row_file {
    const char *path;
    bool named; /* by the user, with --resume; else it is the sweep's own, and goes when the sweep is done */
    int descriptor; /* -1 unless it is open */
};

/*
 * Makes or opens the file, takes its rows as done, and leaves it holding all rows that are done. Rows that
 * cannot be used are first copied aside; but a named file of another sweep is refused.
 */
bool row_file_open(struct row_file *file, struct sweep *sweep, const char *identity, struct error *err);

/* Writes the file anew with the rows that are done, in order. It stays open and locked. */
bool row_file_rewrite(struct row_file *file, const struct sweep *sweep, const char *identity,
                      struct error *err);

void row_file_close(struct row_file *file);

#endif
