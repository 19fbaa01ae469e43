/* The data in a report's page. assets/report.d.ts gives its shape. */
#ifndef NOTEBOOKS_EXPORT_REPORT_DATA_H
#define NOTEBOOKS_EXPORT_REPORT_DATA_H

#include "notebooks-export/report/page_names.h"
#include "notebooks-export/report/source.h"

/* It has at most `rows` contexts, and as many calls and functions. */
json_t *report_data(const struct report_source *source, unsigned rows);

/* The parts of report_data() that have files of their own. */
void data_add_settings(json_t *data, const struct report_source *source, struct page_names *names);
void data_add_calls(json_t *data, const struct findings *findings, struct page_names *names, unsigned most);

#endif
