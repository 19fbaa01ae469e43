/* The data in a report's page. assets/report.d.ts gives its shape. */
#ifndef EXPORT_REPORT_DATA_H
#define EXPORT_REPORT_DATA_H

#include "notebooks-export/report/overview_rows.h"

/* It has at most `rows` contexts and as many decisions. */
json_t *report_data(const struct survey *survey, const struct recipe *recipes, bool raw_names, unsigned rows);

#endif
