/* Several runs side by side, and their scores on another profile. docs/results.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_COMPARE_H
#define NOTEBOOKS_EXPORT_RESULTS_COMPARE_H

#include "notebooks-export/results/run.h"
#include "sim/analysis/score.h"

/* An object for each setting. `scores` is NULL, or an array with a score_json() for each. */
json_t *compare_rows(struct testbed *testbed, const struct setting *settings, const struct totals *totals,
                     size_t count, const json_t *scores);
void compare_text(GString *out, const struct testbed *testbed, const json_t *rows, struct display display);
/* `study` is its path, or NULL for a bare profile. */
void compare_csv(GString *out, json_t *rows, const json_t *scores, const char *study);

/* `path` is the profile that the plan was scored on. */
json_t *score_json(const struct runner *planned, const char *path, const struct score *score);
void scores_text(GString *out, const json_t *rows, struct display display);

#endif
