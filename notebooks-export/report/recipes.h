/* The flags or the command that a report offers for building one of its points. */
#ifndef NOTEBOOKS_EXPORT_REPORT_RECIPES_H
#define NOTEBOOKS_EXPORT_REPORT_RECIPES_H

#include "notebooks-export/report/overview_rows.h"
#include "sim/open/open.h"

/* The arguments that name these inputs in a command. To be freed. */
char *recipe_arguments(const struct input_files *files);

/* Its text is to be freed. */
struct recipe recipe_for(const struct input_files *files, const char *arguments,
                         const struct setting *setting, const struct totals *totals);

#endif
