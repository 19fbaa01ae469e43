/* Works through the studies of a suite, with only a few of them in memory at a time. */
#ifndef SIM_SUITE_MEMBERS_H
#define SIM_SUITE_MEMBERS_H

#include "sim/open/inputs.h"
#include "sim/suite/suite.h"

struct members {
    GPtrArray *paths;
    struct inputs *inputs;             /* for each, resolved */
    unsigned jobs;                     /* 0 uses every processor */
    struct meter *meter;               /* may be NULL */
    void (*warn)(GPtrArray *warnings); /* Threads call it at once. Each text starts with its study. */
};

/*
 * Fills in `inputs` for the `paths`, with the options of inputs that name no program. It loads no profile, so
 * a bad study is found at once.
 */
bool members_resolve(struct members *members, const struct inputs *options, struct error *err);
/* It drops the reference to the paths. */
void members_clear(struct members *members);
typedef struct members Members;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Members, members_clear)

/* The bytes of a study's profile and facts, which tell roughly how long it takes. */
uint64_t members_weight(const struct members *members, uint32_t study);

/* One study, while it is loaded. */
struct visit {
    uint32_t study;
    const struct inputs *inputs;
    struct testbed *testbed;
    unsigned jobs; /* the threads that it may use */
};

struct visitor {
    size_t runs; /* about how many it makes on each study */
    bool (*visit)(void *data, const struct visit *visit, struct error *err); /* Threads call it at once. */
    bool (*wants)(void *data,
                  uint32_t study); /* whether to load it, now that its turn has come; NULL for yes */
    void *data;
};

/* The first failure ends it. */
bool members_visit(const struct members *members, const struct visitor *visitor, struct error *err);

/* Runs a setting for each of the suite's names on a visited study, and enters their totals. */
bool visit_run(const struct visit *visit, struct suite *suite, const struct setting *settings,
               struct error *err);

/*
 * Runs settings that were made for no program in particular on every study, over that study's own options.
 * Changes are from LLVM's default. NULL on failure.
 */
struct suite *members_run(const struct members *members, const struct setting *settings, size_t count,
                          struct error *err);

#endif
