/* A sweep over a suite, whose frontier and influences are those of the means. */
#ifndef NOTEBOOKS_EXPORT_SUITE_SWEEP_H
#define NOTEBOOKS_EXPORT_SUITE_SWEEP_H

#include "notebooks-export/sweep/sweep.h"

/* `suite` is from sweep_as_suite(). The rows of each study are left out unless `with_rows`. */
json_t *suite_sweep_json(const struct sweep *sweep, const struct suite *suite, bool with_rows);
void suite_sweep_text(GString *out, const struct sweep *sweep, const struct suite *suite,
                      struct display display);

#endif
