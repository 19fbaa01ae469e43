/* What the two files of the policy `cluster` share. cluster.c explains the method. */
#ifndef INLINER_POLICIES_CLUSTER_H
#define INLINER_POLICIES_CLUSTER_H

#include "inliner/plan/choices.h"

DEFINE_ARRAY(TrialArray, struct trial);

struct cluster_search {
    struct plan *plan;
    double max_depth, anticipate; /* the policy's parameters */
    double least_price;
    double price; /* of an instruction, in calls */
    double sunk;  /* the growth so far that is not charged */
    /*
     * The largest size of the program that has been checked against max-bloat so far. Under any limit that
     * allows this size, the search would have gone the same way.
     */
    int64_t largest_wanted;

    double *all_below, *left_below; /* for each context: the calls under it, and those not yet removed */
    bool *sampled;                  /* for each function: whether a real build can follow a plan for it */
    Uint32Array freed;              /* the bodies that have died at this price, in order */
    TrialArray trials;
    ChoiceArray choices, starts;
    Uint32Array pending;
};

/* The plan must be empty. */
void cluster_search_init(struct cluster_search *search, struct plan *plan);
void cluster_search_clear(struct cluster_search *search);

/* Whether a size of the program passes both checks that the trials make against max-bloat. */
bool cluster_allows_size(const struct plan *plan, int64_t size);

/* The part of a call's growth that is not charged, as the CGSCC inliner would inline it if the policy did
 * not. */
double cluster_sunk_growth(const struct cluster_search *search, uint32_t site, const struct variant *variant,
                           double count);

/* Tries a cluster at every open call, and keeps those that pay at the present price. */
void cluster_try_everything(struct cluster_search *search);

/* Records a decision for each call with samples that is still open. */
void cluster_record_refusals(struct cluster_search *search);

#endif
