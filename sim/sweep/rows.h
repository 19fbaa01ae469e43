/*
 * Reads a sweep's CSV back, to resume it or to merge its shards. Each row ends with three cells that make
 * it stand alone: `point`, `points`, and `sweep`, which holds the format's version and the sweep's identity.
 */
#ifndef SIM_SWEEP_ROWS_H
#define SIM_SWEEP_ROWS_H

#include "sim/sweep/sweep.h"

/* It rises with any change to the estimates, since rows of two models cannot be compared. */
enum { SWEEP_VERSION = 2 };

/* "vVERSION-HASH", with a hash of the points, the inputs' contents and the model. To be freed. */
char *sweep_identity(const struct sweep *sweep, const struct testbed *testbed);

/* Starts zeroed. */
struct sweep_rows {
    char *header, *identity;
    int version;
    const char *first_path; /* of the file that gave the identity */
    GPtrArray *lines;       /* for each point, without the newline; NULL where it is missing */
};

/* Adds the rows of a file, which must be of the same sweep as those before. A last row that is cut is left
 * out. */
bool sweep_rows_read(struct sweep_rows *rows, const char *path, struct error *err);
void sweep_rows_clear(struct sweep_rows *rows);
typedef struct sweep_rows SweepRows;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepRows, sweep_rows_clear)

/* The CSV of the whole sweep. NULL if a point is missing. */
GString *sweep_rows_join(const struct sweep_rows *rows, struct error *err);

/* Marks the points of the rows as done, with their totals. The rows must have the sweep's own columns. */
void sweep_resume(struct sweep *sweep, const struct sweep_rows *rows);

#endif
