/* What `verify` prints. */
#ifndef EXPORT_AGREEMENT_OUTPUT_H
#define EXPORT_AGREEMENT_OUTPUT_H

#include "notebooks-export/results/run.h"
#include "sim/verify/agreement.h"

json_t *agreement_json(const struct testbed *testbed, const struct agreement *agreement);
void agreement_text(GString *out, const struct testbed *testbed, const struct agreement *agreement,
                    unsigned rows, bool raw_names);

#endif
