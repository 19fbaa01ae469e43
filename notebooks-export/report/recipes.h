/* The flags or the command that a report offers for building one of its points. */
#ifndef NOTEBOOKS_EXPORT_REPORT_RECIPES_H
#define NOTEBOOKS_EXPORT_REPORT_RECIPES_H

#include "notebooks-export/report/overview_rows.h"
#include "sim/open/open.h"
#include "sim/study/study.h"

/* The arguments that name these inputs in a command. To be freed. */
char *recipe_arguments(const struct input_files *files);

struct recipe_inputs {
    const struct testbed *testbed;
    const struct study *study; /* may be NULL */
    const char *arguments;     /* from recipe_arguments() */
};

/* recipe_clear() frees it. */
struct recipe recipe_for(const struct recipe_inputs *inputs, const struct setting *setting,
                         const struct totals *totals);
void recipe_clear(struct recipe *recipe);

#endif
