/* What changed between two results, each as `run --format json` has it. Everything is matched by name. */
#ifndef SIM_DIFF_H
#define SIM_DIFF_H

#include "callgraph/support/base.h"

#include <jansson.h>

enum { OLD, NEW };

struct change {
    const char *name;
    double text_bytes[2], calls[2];
};

/* The row that holds what rounding leaves, and the calls made by code that the facts lack. */
#define DIFF_OTHER "(other)"

/* One side of a call whose outcome differs. */
struct verdict_of_side {
    const char *outcome; /* "policy", "cleanup", "called", or "absent" if that side has no such call */
    const json_t *policy, *cleanup; /* the decisions on it; each may be NULL */
};

struct changed_call {
    const json_t *decision; /* any of its decisions, for its names */
    struct verdict_of_side sides[2];
    double count;  /* the larger of the two sides' */
    bool knock_on; /* It is absent from one side: another decision exposed it, or took its samples away. */
};

struct diff {
    json_t *results[2];
    GArray *functions, *callees; /* of struct change, largest first; each adds up to the whole change */
    GArray *calls;               /* of struct changed_call, hottest first, with the knock-on ones last */
};

struct diff *diff_new(json_t *old, json_t *new);
void diff_free(struct diff *diff);
typedef struct diff Diff;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* A figure of one side's summary. */
double diff_figure(const struct diff *diff, int side, const char *key);

#endif
