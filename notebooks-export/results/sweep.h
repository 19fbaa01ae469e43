/* A sweep as CSV, JSON or text. docs/sweep.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_SWEEP_H
#define NOTEBOOKS_EXPORT_RESULTS_SWEEP_H

#include "notebooks-export/results/run.h"
#include "sim/sweep/sweep.h"

/* A row depends on its point alone, so rows can be written as they come, and by any shard. */
void sweep_csv_header(GString *out, const struct sweep *sweep);
void sweep_csv_row(GString *out, const struct sweep *sweep, size_t point, const char *identity);
/* The header, and the rows that are done. */
GString *sweep_csv(const struct sweep *sweep, const char *identity);

/* The points that are done, as JSON. `usual` is the run of LLVM's default. */
json_t *sweep_json(const struct sweep *sweep, const struct runner *usual);

/* The points that are done, as a table. `usual` is the run of LLVM's default. */
void sweep_text(GString *out, const struct sweep *sweep, const struct runner *usual, struct display display);

/* The rest is shared with the sweep over a suite. */
/* Text shows every point of a sweep up to this size, and the frontier of a larger one. */
enum { SMALL_SWEEP = 40 };

/* The policy if there are several, and the value on each axis. */
json_t *sweep_varied_values(const struct sweep *sweep, size_t point);
/* For each point, whether it is on the frontier. To be freed. */
bool *sweep_frontier_marks(const struct sweep *sweep);
json_t *sweep_influence_rows(const struct sweep *sweep);
void sweep_influence_text(GString *out, const struct sweep *sweep, struct display display);

#endif
