/* A Jupyter notebook, and the CSV files that it reads. docs/report.md lists their columns. */
#ifndef NOTEBOOKS_EXPORT_REPORT_NOTEBOOK_H
#define NOTEBOOKS_EXPORT_REPORT_NOTEBOOK_H

#include "notebooks-export/report/overview_rows.h"

struct notebook_source {
    const struct overview *overview;
    const struct recipe *recipes;
    bool raw_names;
    const struct suite *suite; /* NULL for one program */
};

struct notebook_table {
    const char *file;
    void (*write)(GString *out, const struct notebook_source *source);
};

/* Ended by a NULL file. */
extern const struct notebook_table notebook_tables[];

/* The notebook is the same for all inputs: no name from a profile ever becomes code or Markdown. */
void notebook_cells(GString *out, bool of_suite);

#endif
