#include "sim/study/workloads.h"

#include <math.h>

/* A name is part of a file's name, and of a column's. */
#define NAME "[A-Za-z0-9][A-Za-z0-9_-]*"

/* A wider range would leave a light workload no counts at all. */
#define LEAST_WEIGHT 1e-3
#define MOST_WEIGHT 1e6

bool workloads_add(struct named_workloads *workloads, const char *name, double weight, struct error *err)
{
    if (!g_regex_match_simple("\\A" NAME "\\z", name, G_REGEX_RAW, 0) || strlen(name) > LONGEST_WORKLOAD_NAME)
        return error_set(err, "a workload's name is up to %d letters, digits, - and _, such as large-files",
                         LONGEST_WORKLOAD_NAME);
    if (!(weight >= LEAST_WEIGHT && weight <= MOST_WEIGHT))
        return error_set(err, "the weight of the workload %s must be a number from %g to %.0f", name,
                         LEAST_WEIGHT, MOST_WEIGHT);
    for (unsigned i = 0; i < workloads->len; i++)
        if (!g_ascii_strcasecmp(name, workloads->at[i].name))
            return error_set(err, "two workloads are named %s", name);
    if (workloads->len == MOST_WORKLOADS)
        return error_set(err, "there are over %d workloads, which is the limit", MOST_WORKLOADS);
    struct named_workload *added = &workloads->at[workloads->len++];
    *added = (struct named_workload){.weight = weight, .library_share = NAN};
    g_strlcpy(added->name, name, sizeof added->name);
    return true;
}

double workloads_share(const struct named_workloads *workloads, unsigned index)
{
    double all = 0;
    for (unsigned i = 0; i < workloads->len; i++)
        all += workloads->at[i].weight;
    return workloads->len ? workloads->at[index].weight / all : 1;
}

double workloads_mean(const struct named_workloads *workloads, const double *figures)
{
    double mean = 1;
    for (unsigned i = 0; i < MAX(workloads->len, 1); i++)
        mean *= pow(figures[i], workloads_share(workloads, i));
    return mean;
}

char *workload_profile_name(const struct named_workload *workload)
{
    return g_strconcat("workload-", workload->name, ".afdo", NULL);
}

bool workload_profile_named(const char *name)
{
    return g_regex_match_simple("\\Aworkload-" NAME "\\.afdo\\z", name, G_REGEX_RAW, 0);
}

json_t *workloads_json(const struct named_workloads *workloads)
{
    json_t *list = workloads->len ? json_array() : NULL;
    for (const struct named_workload *each = workloads->at; each < workloads->at + workloads->len; each++)
        json_array_append_new(list, json_pack("{ss sf so*}", "name", each->name, "weight", each->weight,
                                              "library_share", json_real(each->library_share)));
    return list;
}

struct named_workloads workloads_read(struct fields *in, const json_t *list)
{
    struct named_workloads workloads = {0};
    for (size_t i = 0;
         i < json_array_size(list) && fields_expect(in, json_array_get(list, i), "name weight library_share");
         i++) {
        const json_t *each = json_array_get(list, i);
        const char *name = field_text(in, each, "name");
        double share = field_real(in, each, "library_share", NAN);
        struct error cause;
        if (share < 0 || share > 1)
            fields_fail(in, "\"library_share\" must be from 0 to 1");
        else if (workloads_add(&workloads, name ? name : "", field_real(in, each, "weight", 1), &cause))
            workloads.at[workloads.len - 1].library_share = share;
        else
            fields_fail(in, "%s", cause.message);
    }
    return workloads;
}
