/* Finds the smallest change of one parameter that turns a decision round, by running such changes. */
#ifndef SIM_FLIP_H
#define SIM_FLIP_H

#include "sim/explain/query.h"

enum flip_stage {
    FLIP_POLICY,  /* whether the policy inlines the call */
    FLIP_CLEANUP, /* whether a call that the policy leaves is inlined in the end */
    FLIP_STAGES
};

enum { MOST_FLIPS = 3 };

/* A change, and what a whole run with it gave. */
struct flip {
    uint32_t param;
    double from, to;
    bool moved;    /* The call is inlined in a copy of its caller, which now has its samples. */
    uint32_t root; /* the function that holds it then */
    enum inliner inliner;
    enum reason reason;
    char *context; /* of the call in that run */
    double text_bytes_change, calls_change;
};

struct flips {
    struct flip found[MOST_FLIPS]; /* each of another parameter, the smallest change first */
    unsigned count;
    bool searched;
    bool cut_short; /* The search used up its work, so a change may have been missed. */
};

/* Fills flips[i][stage] for each match. The searches share their runs. flips_clear() frees each. */
void flips_find(const struct outcomes *outcomes, const struct match *matches, size_t count,
                struct flips (*flips)[FLIP_STAGES]);
void flips_clear(struct flips *flips);

#endif
