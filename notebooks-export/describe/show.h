/*
 * What `show` prints: a profile's statistics as JSON, and that JSON as text. docs/profiles.md lists the
 * fields.
 */
#ifndef NOTEBOOKS_EXPORT_DESCRIBE_SHOW_H
#define NOTEBOOKS_EXPORT_DESCRIBE_SHOW_H

#include "callgraph/graph/match.h"
#include "callgraph/profile/statistics.h"
#include "inliner/rules.h"
#include "notebooks-export/table.h"

json_t *profile_view_json(const struct profile *profile, const struct statistics *statistics,
                          const struct rules *rules);

/* The value of its "match" field. `mismatches` is from graph_mismatches(). */
json_t *profile_view_match(const struct graph *graph, const MismatchArray *mismatches);

/* `rows` bounds the list of functions that do not match. */
void profile_view_text(GString *out, const json_t *view, unsigned rows, struct display display);

#endif
