/* The means of a suite's settings, size against time, as SVG. */
#ifndef NOTEBOOKS_EXPORT_SUITE_PLOT_H
#define NOTEBOOKS_EXPORT_SUITE_PLOT_H

#include "sim/sweep/overview.h"

/* Each point links to "#setting-N", counted from 1. */
void suite_plot(GString *out, const struct overview *overview, const struct suite *suite);

#endif
