/* What the files of the stepper share. */
#ifndef INLINER_STEPPER_PARTS_H
#define INLINER_STEPPER_PARTS_H

#include "inliner/stepper/stepper.h"

struct saved {
    struct checkpoint checkpoint;
    uint32_t candidates, next, logged;
};
DEFINE_ARRAY(SavedArray, struct saved);

struct inlinesim_run {
    const struct policy_job *job;
    struct plan *plan;
    struct feature_source features;
    ChoiceArray *choices;
    Uint32Array *parents;
    SavedArray *saved;
    uint32_t next;          /* the first candidate that has not been offered */
    LoggedStepArray *log;   /* NULL if none is kept */
    const char *adviser;    /* the policy that was last consulted, or NULL */
    DirectiveArray *advice; /* the normalized directives that reproduce the adviser's plan */
    Uint32Array *functions; /* one function of each name; filled in on first use */
    GHashTable *by_name;    /* from each of those names to its function, plus one */
    double *samples; /* by function of that list; NULL if the plan has changed since they were counted */
    struct estimate estimate;
    bool estimated; /* `estimate` is up to date. */
    bool failed;
    struct error *err; /* has the first failure */
};

/* Sets the parent of every candidate that was added since the last call. `parent` may be NONE. */
static inline void stepper_adopt(struct inlinesim_run *run, uint32_t parent)
{
    while (run->parents->len < run->choices->len)
        array_push(run->parents, parent);
}

#endif
