/* How builds do on each of several workloads. docs/studies.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_WORKLOADS_H
#define NOTEBOOKS_EXPORT_WORKLOADS_H

#include "notebooks-export/table.h"
#include "sim/open/workload_scores.h"

/* An object for each workload, with the estimates for the runner's last run. */
json_t *workload_estimates_json(const struct workload_scorer *scorer, const struct runner *runner,
                                bool profiled);

/*
 * Appends a table with a row for each of `rows` that has "workloads", and a column for each workload. `label`
 * is the key of what names a row, and `figure` that of the change to show. It appends nothing if no row has
 * any.
 */
void workloads_text(GString *out, const char *title, const json_t *rows, const char *label,
                    const char *figure, struct display display);

/* Copies each figure in the rows' "workloads" to a key of the row itself, and adds a column for it. The rows
 * own the keys. */
void workloads_add_columns(ColumnArray *columns, json_t *rows);

#endif
