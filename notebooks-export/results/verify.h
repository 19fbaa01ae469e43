/* What `verify` prints. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_VERIFY_H
#define NOTEBOOKS_EXPORT_RESULTS_VERIFY_H

#include "notebooks-export/results/run.h"
#include "sim/verify/verification.h"

json_t *verification_json(const struct testbed *testbed, const struct verification *verification);
void verification_text(GString *out, const struct testbed *testbed, const struct verification *verification,
                       unsigned rows, struct display display);

#endif
