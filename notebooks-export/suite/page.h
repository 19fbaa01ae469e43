/* The report on a suite: one HTML page, with no script. */
#ifndef NOTEBOOKS_EXPORT_SUITE_PAGE_H
#define NOTEBOOKS_EXPORT_SUITE_PAGE_H

#include "sim/sweep/overview.h"

/* The suite has a setting for each point of the overview. */
void suite_page(GString *out, const struct overview *overview, const struct suite *suite);

#endif
