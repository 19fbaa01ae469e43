/* Fits the estimates to builds that a user has measured. */
#ifndef SIM_CALIBRATION_CALIBRATION_H
#define SIM_CALIBRATION_CALIBRATION_H

#include "sim/testbed.h"

enum { CALIBRATION_VERSION = 3 };

#define LEAST_GAIN 0.2
#define MOST_GAIN 5.0

struct measured_build {
    struct terms terms; /* of its simulation */
    double bytes;
    double cost; /* instructions, cycles or time; 0 if it was not measured */
};
DEFINE_ARRAY(MeasuredBuildArray, struct measured_build);

/* Sets the scale and the gains of the testbed's model so as to fit these builds. */
void calibration_fit(struct testbed *testbed, const struct measured_build *builds, size_t count);

/* The relative error of one build's estimated size. `left_out` is NAN if there is no other build. */
struct calibration_errors {
    double before, after, left_out;
};

struct calibration_errors calibration_errors(struct testbed *testbed, const struct measured_build *builds,
                                             size_t count, size_t index);

/* The text of a calibration file for the testbed's model. */
GString *calibration_print(const struct testbed *testbed, size_t builds);
bool calibration_load(struct testbed *testbed, const char *path, struct error *err);

#endif
