/* One HTML file that works offline. docs/report.md describes it. */
#ifndef EXPORT_REPORT_H
#define EXPORT_REPORT_H

#include "notebooks-export/report/overview_rows.h"

/* The smallest contexts and the coldest decisions are left out until the page is no larger than this. */
enum { REPORT_BYTE_LIMIT = 9000000 };

void report_html(GString *out, const struct survey *survey, const struct recipe *recipes, bool raw_names);

#endif
