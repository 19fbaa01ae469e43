/* What changed between two results, each as `run --format json` has it. Everything is matched by name. */
#ifndef SIM_ANALYSIS_DIFF_H
#define SIM_ANALYSIS_DIFF_H

#include "inliner/plan/plan.h"

#include <jansson.h>

enum { OLD, NEW };

struct change {
    const char *name;
    double text_bytes[2], calls[2];
    /* NULL for a callee, and where a side lacks the function or its result has no levels. */
    const char *levels[2];
};
DEFINE_ARRAY(ChangeArray, struct change);

static inline bool change_moves_level(const struct change *change)
{
    return change->levels[OLD] && change->levels[NEW] &&
           !g_str_equal(change->levels[OLD], change->levels[NEW]);
}

/* The row that holds what rounding leaves, and the calls made by code that the facts lack. */
#define DIFF_OTHER "(other)"

/* Gives a run's decisions one at a time, because a large run has too many to hold as JSON objects. */
struct decision_source {
    /*
     * Returns a new reference to the inliner's first decision from `*next` on, and advances `*next` past it.
     * Returns NULL at the end.
     */
    json_t *(*next)(const void *data, enum inliner inliner, guint *next);
    const void *data;
};

/* Returns a source of the decisions in a saved result. */
struct decision_source diff_listed_decisions(const json_t *result);

struct decision_place {
    guint after; /* the source's `next` after it returned this decision; 0 for no decision */
    uint8_t side, inliner;
};

/* One side of a call whose outcome differs. */
struct verdict_of_side {
    const char *outcome; /* "policy", "cleanup", "called", or "absent" if that side has no such call */
    struct decision_place policy, cgscc; /* the decisions on it, if any */
};

struct changed_call {
    struct decision_place decision; /* any of its decisions, for its names */
    struct verdict_of_side sides[2];
    double count;  /* the larger of the two sides' */
    bool knock_on; /* It is absent from one side: another decision exposed it, or took its samples away. */
};
DEFINE_ARRAY(ChangedCallArray, struct changed_call);

struct diff {
    json_t *results[2];
    struct decision_source sources[2];
    ChangeArray *functions, *callees; /* largest first; each adds up to the whole change */
    ChangedCallArray *calls;          /* hottest first, with the knock-on ones last */
};

/* The sources must outlive it. */
struct diff *diff_new(json_t *const results[2], const struct decision_source sources[2]);
void diff_free(struct diff *diff);
typedef struct diff Diff;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* A new reference, or NULL for no decision. */
json_t *diff_decision(const struct diff *diff, struct decision_place place);

/* A figure of one side's summary. */
double diff_figure(const struct diff *diff, int side, const char *key);

#endif
