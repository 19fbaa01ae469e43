/* A suite as tables for a terminal. */
#ifndef NOTEBOOKS_EXPORT_SUITE_TEXT_H
#define NOTEBOOKS_EXPORT_SUITE_TEXT_H

#include "notebooks-export/suite/tables.h"

/* "+1.2%", with "~" in front if it is within the error. */
json_t *change_cell(double change, double error);

/* `shown` says which settings to list; NULL lists all. */
void suite_rows_text(GString *out, const struct suite *suite, const bool *shown, struct display display);
void suite_means_text(GString *out, const struct suite *suite, const bool *shown, struct display display);

#endif
