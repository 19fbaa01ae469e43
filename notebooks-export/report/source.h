/* What a report is made from. */
#ifndef NOTEBOOKS_EXPORT_REPORT_SOURCE_H
#define NOTEBOOKS_EXPORT_REPORT_SOURCE_H

#include "notebooks-export/report/overview_rows.h"
#include "sim/report/findings.h"

struct report_source {
    const struct findings *findings;
    const struct recipe *recipes; /* for each point */
    const char *title;
    const char *arguments; /* the arguments that name the inputs, for the commands that are shown */
    bool can_build;        /* Whether the input is a study that knows how to build its program. */
    bool raw_names;
    struct tuned_points tuned;
    const char *tuned_folder;
};

#endif
