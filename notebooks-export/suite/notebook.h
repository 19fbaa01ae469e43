/* The tables that the notebook on a suite reads. docs/suites.md lists them. */
#ifndef NOTEBOOKS_EXPORT_SUITE_NOTEBOOK_H
#define NOTEBOOKS_EXPORT_SUITE_NOTEBOOK_H

#include "notebooks-export/report/notebook.h"

/* Ended by a NULL file. Their source has a `suite`. */
extern const struct notebook_table suite_notebook_tables[];

#endif
