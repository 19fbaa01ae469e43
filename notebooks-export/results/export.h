/* What `export` and `tune` say of an exported plan. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_EXPORT_H
#define NOTEBOOKS_EXPORT_RESULTS_EXPORT_H

#include "notebooks-export/results/run.h"
#include "sim/export/export.h"
#include "sim/study/study.h"

/* Writes unforced.csv: the calls for which a real build cannot be made to follow the plan. */
void export_departures_csv(GString *out, const struct export *export);

/* The inputs, and the run's estimates against LLVM's default. */
void export_describe_run(GString *out, const struct runner *runner);

/* Says what was written, how to build with it, and what cannot be forced. */
void export_describe(GString *out, const struct export *export, const struct study *study,
                     const char *folder);

#endif
