/* What a calibration gains on each measured build. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_CALIBRATE_H
#define NOTEBOOKS_EXPORT_RESULTS_CALIBRATE_H

#include "notebooks-export/results/run.h"
#include "sim/calibration/calibration.h"

/* A row for each build. `builds` has one for each setting, and then perhaps one without a profile. */
json_t *calibration_rows(struct testbed *testbed, const MeasuredBuildArray *builds,
                         const struct setting *settings, size_t count);

/* For a testbed that has been calibrated. */
void calibration_text(GString *out, const struct testbed *testbed, const json_t *rows,
                      struct display display);

#endif
