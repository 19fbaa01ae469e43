/* What `tune` says of a suite. docs/suites.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_SUITE_TUNING_H
#define NOTEBOOKS_EXPORT_SUITE_TUNING_H

#include "notebooks-export/table.h"
#include "sim/tune/suite.h"

json_t *suite_tuning_json(const struct suite_tuning *tuning, const struct tune_options *options);
void suite_tuning_text(GString *out, const struct suite_tuning *tuning, const struct tune_options *options,
                       const char *folder, struct display display);

#endif
