/* What the report and the notebook both take from an overview. */
#ifndef NOTEBOOKS_EXPORT_REPORT_OVERVIEW_ROWS_H
#define NOTEBOOKS_EXPORT_REPORT_OVERVIEW_ROWS_H

#include "notebooks-export/table.h"
#include "sim/sweep/overview.h"

/* How a user gets a build of one point. */
struct recipe {
    char *text;       /* clang's flags, or the command that exports them; empty if nothing builds it */
    char *advice;     /* how to use that */
    bool can_confirm; /* `tune` can build it: it asks for no other kind of build than the user has. */
};

/* Arrays of objects. `recipes` has one for each point. */
json_t *overview_point_rows(const struct overview *overview, const struct recipe *recipes);
json_t *overview_bound_rows(const struct overview *overview);

/* A place in a function as a profile writes it: "7" or "7.1". */
json_t *json_location(uint64_t location);

#endif
