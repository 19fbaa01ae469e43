/* What the files of the stepper share. */
#ifndef INLINER_STEPPER_PARTS_H
#define INLINER_STEPPER_PARTS_H

#include "inliner/stepper/stepper.h"

struct saved {
    struct checkpoint checkpoint;
    uint32_t candidates, next, logged;
};

/* One call of the table that changed the plan. */
struct logged_step {
    enum __attribute__((packed)) {
        LOGGED_ACCEPT,
        LOGGED_REFUSE,
        LOGGED_VETO,
        LOGGED_FOLLOW,
        LOGGED_LEVEL
    } kind;
    uint8_t argument; /* the body, the steps or the level */
    uint32_t candidate;
    const char *text; /* the policy that was followed, or the function's name; both outlive the run */
};

struct inlinesim_run {
    const struct policy_job *job;
    struct plan *plan;
    struct feature_source features;
    GArray *choices, *parents, *saved;
    uint32_t next;       /* the first candidate that has not been offered */
    GArray *log;         /* of struct logged_step; NULL if none is kept */
    const char *adviser; /* the policy that was last consulted, or NULL */
    GArray *advice;      /* of struct order, settled: what it has ordered */
    GArray *functions;   /* of uint32_t: one of each name, once they are asked for */
    GHashTable *by_name; /* from each of those names to its function, plus one */
    double *samples;     /* by function of that list; NULL if the plan has changed since they were counted */
    struct estimate estimate;
    bool estimated; /* Nothing has changed since. */
    bool failed;
    struct error *err; /* has the first failure */
};

/* Makes a candidate, or NONE, the parent of those that have none yet. */
static inline void stepper_adopt(struct inlinesim_run *run, uint32_t parent)
{
    while (run->parents->len < run->choices->len)
        g_array_append_val(run->parents, parent);
}

#endif
