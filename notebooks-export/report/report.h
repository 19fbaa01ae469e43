/* One HTML file that works offline. docs/report.md describes it. */
#ifndef NOTEBOOKS_EXPORT_REPORT_REPORT_H
#define NOTEBOOKS_EXPORT_REPORT_REPORT_H

#include "notebooks-export/report/source.h"

/* The smallest contexts and the coldest calls are left out until the page is no larger than this. */
enum { REPORT_BYTE_LIMIT = 9000000 };

/* Fails if this build has no Chart.js. Ask before the runs that a report needs. */
bool report_available(struct error *err);

void report_html(GString *out, const struct report_source *source);

#endif
