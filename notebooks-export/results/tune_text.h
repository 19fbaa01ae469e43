/* What `tune` found, as text. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_TUNE_TEXT_H
#define NOTEBOOKS_EXPORT_RESULTS_TUNE_TEXT_H

#include "notebooks-export/table.h"

/* From what tune_json() gave. */
void tune_text(GString *out, const json_t *result, const char *folder, struct display display);

#endif
