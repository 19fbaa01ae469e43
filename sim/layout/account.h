/* What a sections profile does to a binary: bytes and taken branches, by function, cluster and path. */
#ifndef SIM_LAYOUT_ACCOUNT_H
#define SIM_LAYOUT_ACCOUNT_H

#include "sim/layout/arrangement.h"
#include "sim/testbed.h"

/* A function is laid out once for each path, so its paths times its blocks, edges and clones have a limit. */
#define LAYOUT_WORK_LIMIT 100000000

/* Counts of branches are NAN where the map has no frequencies. */
struct layout_figures {
    double bytes, hot_bytes, cold_bytes; /* of the original blocks: all, those in a cluster, and the rest */
    double cloned_bytes;                 /* of the blocks that are copied */
    double order_growth, cloning_growth; /* estimated change of .text: by the clusters, then by the paths */
    double taken, order_saves, cloning_saves; /* estimated taken branches: in the binary, and saved */
    double inlining_growth;                   /* NAN unless layout_add_inlining() finds it */
};

struct layout_function {
    uint32_t function; /* in the map */
    const struct sections_entry *entry;
    struct span clusters, paths; /* one for each of the entry's */
    struct layout_figures figures;
};
DEFINE_ARRAY(LayoutFunctionArray, struct layout_function);

struct layout_cluster {
    double bytes; /* of its blocks and clones, as the map has them */
    double saves; /* taken branches out of its blocks, before any cloning */
};
DEFINE_ARRAY(LayoutClusterArray, struct layout_cluster);

/* A path's figures are what it adds to the paths above it, so they sum to the function's. */
struct layout_path {
    enum path_fault fault;
    double cloned_bytes;  /* of the blocks that it copies */
    double count;         /* how often its hottest clone runs */
    double growth, saves; /* its effect on bytes and on taken branches */
};
DEFINE_ARRAY(LayoutPathArray, struct layout_path);

struct layout_account {
    const struct block_map *map; /* NULL, with no functions, if there is no binary */
    const struct sections_profile *profile;
    LayoutFunctionArray *functions;
    LayoutClusterArray *clusters;
    LayoutPathArray *paths;
    struct layout_figures total;
    double baseline_bytes; /* the estimated build without any profile; NAN without layout_add_inlining() */
};

/*
 * Adds to the profile's warnings, and sorts them. The map and the profile must outlive the account. NULL on
 * failure.
 */
struct layout_account *layout_account_new(const struct block_map *map, struct sections_profile *profile,
                                          struct error *err);
void layout_account_free(struct layout_account *account);

typedef struct layout_account LayoutAccount;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LayoutAccount, layout_account_free)

static inline struct layout_function *layout_function(const struct layout_account *account, uint32_t index)
{
    return &account->functions->at[index];
}

/*
 * Puts the bytes that a setting adds by inlining, against a build without a profile, beside the bytes that
 * cloning adds.
 */
bool layout_add_inlining(struct layout_account *account, struct testbed *testbed,
                         const struct setting *setting, struct error *err);

/*
 * Rewrites the account's profile to keep the paths that save the most taken branches for each byte, until
 * their estimated growth reaches the budget. Paths that LLVM drops go too. The account is out of date
 * afterwards.
 */
bool layout_trim(const struct layout_account *account, struct sections_profile *profile, double budget,
                 struct error *err);

/* A step of layout_account_new(): warns of all that LLVM would ignore in one function's lines. */
void layout_warn(struct sections_profile *profile, const struct arrangement *arrangement);

#endif
