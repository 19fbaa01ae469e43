/* The tune.json that `tune` leaves in its folder. docs/tune.md lists the fields. */
#ifndef SIM_REPORT_SAVED_TUNING_H
#define SIM_REPORT_SAVED_TUNING_H

#include "sim/testbed.h"

#include <jansson.h>

#define TUNING_FILE "tune.json"

/* Reads a saved tuning, and checks the fields that a report uses. Returns NULL on failure. */
json_t *saved_tuning_read(const char *path, struct error *err);

/* Fails if it was made for other samples or another kind of build than those that `inputs` describes. */
bool saved_tuning_fits(const json_t *tuning, const char *path, const json_t *inputs, struct error *err);

#endif
