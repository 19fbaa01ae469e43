/* All that went into the decision on a call. */
#ifndef SIM_EXPLAIN_EXPLAIN_H
#define SIM_EXPLAIN_EXPLAIN_H

#include "sim/explain/what_if.h"

/* Extra detail about a call that the policy never considered. */
enum circumstance {
    CIRCUMSTANCE_NONE,
    CIRCUMSTANCE_COPIED,        /* It came inlined with the body that holds it. */
    CIRCUMSTANCE_CALLER_BARRED, /* The sample loader does not work on its function. */
    CIRCUMSTANCE_CALLEE_SILENT, /* Its context is only a frame of longer ones. */
    CIRCUMSTANCE_CALLER_SILENT, /* The function that holds it has no samples. */
    CIRCUMSTANCE_NOT_SAMPLED,
    CIRCUMSTANCE_NO_CONTEXT, /* It has a count, but its callee's samples are not told apart. */
    CIRCUMSTANCE_PASSED_OVER,
};

enum circumstance circumstance_of(const struct outcomes *outcomes, const struct outcome *outcome);

/* An inlining that came earlier in the same function. */
struct earlier {
    const struct decision *decision;
    int64_t growth; /* in IR instructions, with all that came along */
};
DEFINE_ARRAY(EarlierArray, struct earlier);

struct explanation {
    const struct outcome *outcome;
    EarlierArray *earlier; /* in order */
    /*
     * An outer call in its context that was not inlined, so that this call is not decided there. May be NULL.
     */
    const struct outcome *blocker;
    struct what_ifs what_ifs[WHAT_IF_QUESTIONS];
};
DEFINE_ARRAY(ExplanationArray, struct explanation);

/* Explains each of the first `count` matches. */
ExplanationArray *explain_matches(const struct outcomes *outcomes, const struct match *matches, size_t count,
                                  bool find_flips);

/* A function, or several that one name means. */
struct function_summary {
    uint32_t functions, defined, linked;
    uint32_t largest_frame; /* the function that has the largest frame; NONE if none is linked */
    double samples, text_bytes;
    int64_t size_before, size;
    enum optimize_for level; /* OPTIMIZE_UNSET if none is defined, or they differ */
};

struct function_summary explain_function(const struct runner *runner, GHashTable *names);

#endif
