/* What `tune` changed, for someone who must approve it. docs/tune.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_REVIEW_REVIEW_H
#define NOTEBOOKS_EXPORT_REVIEW_REVIEW_H

#include "notebooks-export/table.h"
#include "sim/tune/review.h"

json_t *review_json(const struct review *review, const struct program *program);

/* The top of each list, from that JSON. */
void review_text(GString *out, const json_t *review, struct display display);

#endif
