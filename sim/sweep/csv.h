/* One line of CSV, as inlinesim writes it or as a spreadsheet saves it again. */
#ifndef SIM_SWEEP_CSV_H
#define SIM_SWEEP_CSV_H

#include "callgraph/support/base.h"

/* The cells, without their quotes and the spaces around them. NULL if a quote is left open. To be freed. */
GStrv csv_split(const char *line, char separator);

/* The line that those cells make with commas, without a newline. To be freed. */
char *csv_join(char *const *cells);

#endif
