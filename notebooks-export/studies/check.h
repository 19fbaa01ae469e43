/* What `check` prints. */
#ifndef NOTEBOOKS_EXPORT_STUDIES_CHECK_H
#define NOTEBOOKS_EXPORT_STUDIES_CHECK_H

#include "notebooks-export/table.h"
#include "sim/study/freshness.h"
#include "sim/study/origin.h"

/* `changes` is NULL if the sources were not compared, and `functions` if no binary was given. */
json_t *check_json(const struct origin *origin, const struct source_changes *changes,
                   const StaleFunctionArray *functions, double most_stale);
void check_text(GString *out, const json_t *result, unsigned rows, struct display display);

#endif
