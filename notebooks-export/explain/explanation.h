/* What `explain` prints. docs/explain.md lists the fields. */
#ifndef NOTEBOOKS_EXPORT_EXPLAIN_EXPLANATION_H
#define NOTEBOOKS_EXPORT_EXPLAIN_EXPLANATION_H

#include "notebooks-export/results/run.h"
#include "sim/explain/explain.h"

struct answer {
    const struct outcomes *outcomes;
    const char *text; /* of the query */
    const struct query *query;
    /* These explain the first matches or, if nothing calls the function, its own calls. */
    const ExplanationArray *explanations;
};

/* Why two inliners may go by different counts for one call. */
#define EXPLANATION_RECOUNTED                                                                                \
    "the first inliner counts a call by the profile's contexts, and the CGSCC inliner by the weight that "   \
    "its block was given, less what inlined copies of the caller have taken"

/* What a person needs to know beside the reason. NULL if there is nothing. To be freed. */
char *explanation_note(const struct outcomes *outcomes, const struct outcome *outcome, bool raw_names);
/* Like explanation_note(), but it calls the two functions by the given words. */
char *explanation_note_about(const struct outcomes *outcomes, const struct outcome *outcome,
                             const char *caller, const char *callee);

/* The changes that a search found for a run of this setting; null if there was no search. */
json_t *explanation_flips(const struct setting *setting, const struct what_ifs *what_ifs);

/* One call, with the fields of a decision of `run`, and `outcome`. */
json_t *explanation_call(const struct outcomes *outcomes, const struct outcome *outcome);

json_t *explanation_json(const struct answer *answer);
void explanation_text(GString *out, const struct answer *answer, struct display display);

#endif
