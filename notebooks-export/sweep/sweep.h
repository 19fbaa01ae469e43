/* A sweep as JSON or text. docs/sweep.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_SWEEP_SWEEP_H
#define NOTEBOOKS_EXPORT_SWEEP_SWEEP_H

#include "notebooks-export/results/run.h"
#include "sim/sweep/sweep.h"

/* The points that are done, as JSON. `usual` is the run of LLVM's default. */
json_t *sweep_json(const struct sweep *sweep, const struct runner *usual);

/* The points that are done, as a table. `usual` is the run of LLVM's default. */
void sweep_text(GString *out, const struct sweep *sweep, const struct runner *usual, struct display display);

/* The rest is shared with the CSV, and with the sweep over a suite. */
/* Text shows every point of a sweep up to this size, and the frontier of a larger one. */
enum { SMALL_SWEEP = 40 };

/* The policy if there are several, and the value on each axis. */
ColumnArray *sweep_key_columns(const struct sweep *sweep);
json_t *sweep_varied_values(const struct sweep *sweep, size_t point);
/* Those values one by one. */
json_t *sweep_policy_value(const struct sweep *sweep, size_t point);
json_t *sweep_axis_value(const struct sweep *sweep, size_t point, unsigned axis);
/* For each point, whether it is on the frontier. To be freed. */
bool *sweep_frontier_marks(const struct sweep *sweep);
json_t *sweep_influence_rows(const struct sweep *sweep);
void sweep_influence_text(GString *out, const struct sweep *sweep, struct display display);

#endif
