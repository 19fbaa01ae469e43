/* Policies with their parameters, and the parameters that all share. */
#ifndef NOTEBOOKS_EXPORT_DESCRIBE_POLICIES_H
#define NOTEBOOKS_EXPORT_DESCRIBE_POLICIES_H

#include "notebooks-export/table.h"

/* `list` holds a struct policy for each. */
json_t *policies_json(const GPtrArray *list);
void policies_text(GString *out, const GPtrArray *list);

#endif
