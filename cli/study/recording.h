/* The steps of `record`. */
#ifndef CLI_STUDY_RECORDING_H
#define CLI_STUDY_RECORDING_H

#include "cli/study/recording_state.h"

/* Prints its progress on standard error, and appends its findings to `out`. */
bool recording_run(const struct record_request *request, GString *out, struct error *err);

#endif
