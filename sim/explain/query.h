/*
 * Finds the calls that a person asks about: "parse" (calls to it), "main:3" or "parser.c:120" (a call site),
 * or "main:3 @ parse @ next" (the end of a context; after "^", all of it). Each name may be a pattern: see
 * name_pattern.h.
 */
#ifndef SIM_EXPLAIN_QUERY_H
#define SIM_EXPLAIN_QUERY_H

#include "sim/analysis/outcomes.h"

struct match {
    const struct outcome *outcome;
    uint32_t flow; /* of the profile's context that was asked for, if the plan has no such chain; else NONE */
};
DEFINE_ARRAY(MatchArray, struct match);

struct query {
    GHashTable *names;   /* of the functions, if the query is a name alone; else NULL */
    MatchArray *matches; /* hottest first */
    MatchArray *inside;  /* if the query is a name: the calls that the function makes, hottest first */
    double unplaced;     /* calls that match in the profile, but are no call in the program */
};

/* NULL, with suggestions in the error, if a name or a place does not exist. */
struct query *query_run(const struct outcomes *outcomes, const char *text, struct error *err);
void query_free(struct query *query);
typedef struct query Query;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

#endif
