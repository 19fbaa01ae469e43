/* A run as rows to learn from. docs/features.md lists the columns. */
#ifndef EXPORT_FEATURES_CSV_H
#define EXPORT_FEATURES_CSV_H

#include "sim/testbed.h"

/* The runner must have recorded the clean-up's decisions. */
void features_csv(GString *out, const struct runner *runner);

#endif
