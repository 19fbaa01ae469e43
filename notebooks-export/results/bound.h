/* The bound on calls removed, as a table. docs/bound.md says what it covers. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_BOUND_H
#define NOTEBOOKS_EXPORT_RESULTS_BOUND_H

#include "notebooks-export/results/run.h"

typedef union BoundPointArray BoundPointArray;

/* An object for each of `growths`. `frontier` is the exact optimum, or NULL; `calls` is all the profile's. */
json_t *bound_rows(const DoubleArray *growths, const BoundPointArray *curve, const BoundPointArray *frontier,
                   double calls);
void bound_csv(GString *out, const json_t *rows, bool exact);
void bound_text(GString *out, const struct testbed *testbed, const json_t *rows, bool exact,
                struct display display);

#endif
