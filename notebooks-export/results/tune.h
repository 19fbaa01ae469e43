/* What `tune` found, as JSON and as text. docs/tune.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_TUNE_H
#define NOTEBOOKS_EXPORT_RESULTS_TUNE_H

#include "notebooks-export/results/run.h"
#include "sim/tune/tune.h"

/* `accurate` has the totals of the winner with profile-sample-accurate; it is NULL if the winner has that. */
json_t *tune_json(const struct tuner *tuner, uint32_t winner, const struct totals *accurate,
                  const char *folder);

/* From that JSON. */
void tune_text(GString *out, const json_t *result, struct display display);

#endif
