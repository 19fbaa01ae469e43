/* What `diff` prints. docs/diff.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_DIFF_H
#define NOTEBOOKS_EXPORT_RESULTS_DIFF_H

#include "notebooks-export/table.h"
#include "sim/analysis/diff.h"

enum diff_table { DIFF_FUNCTIONS, DIFF_CALLEES, DIFF_DECISIONS, DIFF_TABLES };

/* "functions", "callees", "decisions" */
extern const char *const diff_table_names[DIFF_TABLES];

json_t *diff_json(const struct diff *diff);
void diff_csv(GString *out, const struct diff *diff, enum diff_table table);
/* Each table has at most `top` rows, and one for the rest. */
void diff_text(GString *out, const struct diff *diff, unsigned top, struct display display);

#endif
