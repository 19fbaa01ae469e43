/* A run as rows to learn from. docs/writing-a-policy.md describes them. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_FEATURES_H
#define NOTEBOOKS_EXPORT_RESULTS_FEATURES_H

#include "sim/testbed.h"

/* The runner must have recorded the CGSCC inliner's decisions. */
void features_csv(GString *out, const struct runner *runner);

#endif
