/* Finds the smallest change of one parameter that reverses a decision, by simulating such changes. */
#ifndef SIM_EXPLAIN_WHAT_IF_H
#define SIM_EXPLAIN_WHAT_IF_H

#include "sim/explain/query.h"

enum what_if_question {
    WHAT_IF_POLICY, /* whether the policy inlines the call */
    WHAT_IF_CGSCC,  /* whether a call that the policy leaves is inlined in the end */
    WHAT_IF_QUESTIONS
};

enum { MOST_WHAT_IFS = 3 };

/* A change, and what a whole run with it gave. */
struct what_if {
    uint32_t param;
    double from, to;
    bool moved;    /* The call is inlined in a copy of its caller, which now has its samples. */
    uint32_t root; /* the function that holds it then */
    bool planned;  /* The policy's own plan inlines it; if not, BY_POLICY is the loader at the link. */
    enum inliner inliner;
    enum reason reason;
    char *context; /* of the call in that run */
    double text_bytes_change, calls_change;
};

struct what_ifs {
    struct what_if found[MOST_WHAT_IFS]; /* each of another parameter, the smallest change first */
    unsigned count;
    bool searched;
    bool cut_short;   /* The search used up its work, so a change may have been missed. */
    unsigned settled; /* how many of `found` would still come first after a longer search */
};

/* A search ends once its runs have handled `work` sites and flows, and it has made at least `runs` runs. */
struct what_if_effort {
    uint64_t work, runs;
};

/* The work of one run like the runner's last. */
uint64_t what_if_run_work(const struct runner *runner);

/* Fills what_ifs[i][question] for each match. The searches share their runs. what_ifs_clear() frees each. */
void what_ifs_find(const struct outcomes *outcomes, const struct match *matches, size_t count,
                   struct what_if_effort effort, struct what_ifs (*what_ifs)[WHAT_IF_QUESTIONS]);
void what_ifs_clear(struct what_ifs *what_ifs);

#endif
