/*
 * Reads a sweep's CSV back, to resume it or to merge its shards. Each row stands alone: it has `point` of
 * `points`, the identity of its `sweep`, and a `row_check` of all those cells, which shows a row that a
 * spreadsheet rounded. Columns are found by name, so a file with fewer or more figures than this build's
 * still opens.
 */
#ifndef SIM_SWEEP_ROWS_H
#define SIM_SWEEP_ROWS_H

#include "sim/sweep/identity.h"

/* Starts zeroed, and stays so until a file has a row. */
struct sweep_rows {
    GStrv columns; /* in the order in which a sweep writes them */
    char *identity;
    struct sweep_origin origin;
    const char *first_path; /* of the file that gave the identity */
    GPtrArray *lines; /* for each point, as a sweep writes it but for the newline; NULL if it is missing */
};

/* Adds a file's rows, which must be of the same sweep as those before. A last row that is cut is left out. */
bool sweep_rows_read(struct sweep_rows *rows, const char *path, struct error *err);
void sweep_rows_clear(struct sweep_rows *rows);
typedef struct sweep_rows SweepRows;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepRows, sweep_rows_clear)

/* The CSV of the whole sweep. NULL if a point is missing. */
GString *sweep_rows_join(const struct sweep_rows *rows, struct error *err);

/* Whether the rows have as many points as the sweep, and a column for each of its axes. */
bool sweep_rows_fit(const struct sweep_rows *rows, const struct sweep *sweep);

/* Marks the points of the rows as done, with their totals. The rows must have the sweep's identity. */
void sweep_resume(struct sweep *sweep, const struct sweep_rows *rows);

/*
 * A row's `row_check` is the sum of this over its other cells, so that the order of the columns does not
 * matter. `written` is the cell as a sweep writes it, with any quotes.
 */
uint32_t sweep_cell_check(const char *column, const char *written);
/* The leading letter stops a spreadsheet from reading the sum as a number. */
#define SWEEP_CHECK_FORMAT "c%08x"

#endif
