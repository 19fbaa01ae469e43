/* What `explain` prints. docs/explain.md lists the fields. */
#ifndef EXPORT_EXPLANATION_H
#define EXPORT_EXPLANATION_H

#include "notebooks-export/results/run.h"
#include "sim/explain/explain.h"

struct answer {
    const struct outcomes *outcomes;
    const char *text; /* of the query */
    const struct query *query;
    const GArray *explanations; /* of the first matches or, if nothing calls the function, of its own calls */
};

/* What a person needs to know beside the reason. NULL if there is nothing. To be freed. */
char *explanation_note(const struct outcomes *outcomes, const struct outcome *outcome, bool raw_names);

/* One call, with the fields of a decision of `run`, and `outcome`. */
json_t *explanation_call(const struct outcomes *outcomes, const struct outcome *outcome);

json_t *explanation_json(const struct answer *answer);
void explanation_text(GString *out, const struct answer *answer, struct display display);

#endif
