/* The steps of `record`. */
#ifndef CLI_RECORD_RECORDING_H
#define CLI_RECORD_RECORDING_H

#include "cli/record/resume.h"

/* Writes the study, and appends what was found to `out`. */
bool recording_run(const struct record_request *request, GString *out, struct error *err);

#endif
