/* A program's workloads, when it has several, each with a name and a weight. */
#ifndef SIM_STUDY_WORKLOADS_H
#define SIM_STUDY_WORKLOADS_H

#include "callgraph/support/json_fields.h"

enum { MOST_WORKLOADS = 16, LONGEST_WORKLOAD_NAME = 40 };

struct named_workload {
    char name[LONGEST_WORKLOAD_NAME + 1];
    double weight;
    double library_share; /* as in struct study */
};

/* It is empty if the one workload has no name. */
struct named_workloads {
    struct named_workload at[MOST_WORKLOADS];
    unsigned len;
};

/* Fails if the name or the weight is not allowed, or the list is full. */
bool workloads_add(struct named_workloads *workloads, const char *name, double weight, struct error *err);

/* A workload's weight, as a share of all. */
double workloads_share(const struct named_workloads *workloads, unsigned index);

/* The weighted geometric mean of a figure of each. With no names, it is the one figure. */
double workloads_mean(const struct named_workloads *workloads, const double *figures);

/* The name of its profile in a study's folder, to be freed. */
char *workload_profile_name(const struct named_workload *workload);
bool workload_profile_named(const char *name);

/* NULL if it is empty. */
json_t *workloads_json(const struct named_workloads *workloads);
/* `list` may be NULL. */
struct named_workloads workloads_read(struct fields *in, const json_t *list);

#endif
