/* A suite's rows and means, as JSON values and as CSV. docs/suites.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_SUITE_TABLES_H
#define NOTEBOOKS_EXPORT_SUITE_TABLES_H

#include "notebooks-export/results/run.h"
#include "sim/suite/suite.h"

/* "size" and "time", with which the keys of their fields start. */
extern const char *const measure_words[MEASURES];

json_t *suite_row(const struct suite *suite, size_t study, size_t setting);
json_t *suite_mean_row(const struct suite *suite, size_t setting);

/* A suite_row() for each run, study by study. */
json_t *suite_rows(const struct suite *suite);

/* A suite_mean_row() for each setting. */
json_t *suite_means(const struct suite *suite);

/* Each study with its error bars. */
json_t *suite_studies(const struct suite *suite);

/* The start of a command's JSON: `schema`, `kind`, `reference` and `studies`. */
json_t *suite_header(const struct suite *suite, const char *kind);

/* Writes an array of objects as CSV. Its columns are the keys of the first that hold no array or object. */
void rows_csv(GString *out, const json_t *rows);

#endif
