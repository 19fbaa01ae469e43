/* The intervals of a suite. `confidence` is in percent. docs/suites.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_SUITE_STABILITY_H
#define NOTEBOOKS_EXPORT_SUITE_STABILITY_H

#include "notebooks-export/table.h"
#include "sim/suite/stability.h"

json_t *suite_stability_json(const struct suite_stability *stability, double confidence);
void suite_stability_text(GString *out, const struct suite_stability *stability, double confidence,
                          struct display display);

#endif
