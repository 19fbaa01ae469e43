/* The trees of a finished run's binary, with a price on each part. The moves of the search are read from
 * them. */
#ifndef SIM_BY_CALL_TREES_H
#define SIM_BY_CALL_TREES_H

#include "sim/testbed.h"

struct trees {
    const struct runner *runner;
    struct plan *plan;      /* the pipeline's */
    Uint32Array *instances; /* all that are in the binary, each after the one that holds it */
    /* For each instance: its own estimated bytes, and those including all that is inlined under it. */
    float *own, *below;
};

/* It lasts until the runner's next run. */
struct trees trees_of(const struct runner *runner);
void trees_clear(struct trees *trees);
typedef struct trees Trees;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trees, trees_clear)

/* The root of a function's tree, or NONE if it is not in the binary. */
uint32_t trees_root(const struct trees *trees, uint32_t function);

static inline const struct site *trees_site(const struct trees *trees, uint32_t instance)
{
    return &trees->plan->sites[trees->plan->instances[instance].site];
}

/* Returns the parent of an instance, which must not be a root. */
static inline uint32_t trees_parent(const struct trees *trees, uint32_t instance)
{
    return trees_site(trees, instance)->instance;
}

#endif
