/* A run as JSON values, from which every format is written. docs/results.md lists the fields. */
#ifndef EXPORT_RESULT_H
#define EXPORT_RESULT_H

#include "notebooks-export/table.h"
#include "sim/testbed.h"

enum { RESULT_SCHEMA = 1 };

/* The start of any command's JSON: `schema`, `kind`, and `inputs`, which says what the figures rest on. */
json_t *result_header(const struct testbed *testbed, const char *kind);

/* The same as one line of text. */
void result_describe_inputs(GString *out, const struct testbed *testbed);

/* An object with every figure under its key. `summary` has those against LLVM's default under "vs_default"
 * too. */
json_t *result_figures(const struct totals *totals);
json_t *result_summary(const struct totals *totals);
/* Appends a struct column for each figure. */
void result_figure_columns(GArray *columns);

/* Null for NO_FIGURE. */
json_t *result_optional(int64_t value);

json_t *result_decision(const struct plan *plan, const struct decision *decision, const char *stage);

/* Arrays of objects. The clean-up's decisions and the callees need a runner that records. */
json_t *result_decisions(const struct runner *runner);
json_t *result_cleanup_decisions(const struct runner *runner);
json_t *result_functions(const struct runner *runner);
json_t *result_callees(const struct runner *runner);

/* All of the above: what `run --format json` prints. */
json_t *result_json(const struct runner *runner);

void result_text(GString *out, const struct runner *runner, unsigned rows, struct display display);
void result_csv(GString *out, const struct runner *runner);
void result_remarks(GString *out, const struct plan *plan);

#endif
