/* What `tune` found, as JSON. docs/tune.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_RESULTS_TUNE_H
#define NOTEBOOKS_EXPORT_RESULTS_TUNE_H

#include "notebooks-export/results/run.h"
#include "sim/tune/choice.h"

/* `accurate` has the totals of the winner with profile-sample-accurate, or is NULL if that is not offered. */
json_t *tune_json(const struct tuner *tuner, uint32_t winner, const struct totals *accurate,
                  const char *folder, const struct named_workloads *workloads);

/* A few words for a table, such as "-Oz with the profile". To be freed. */
char *tune_build_name(const struct tuner *tuner, uint32_t candidate);

#endif
