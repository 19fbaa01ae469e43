/* What finding the variants and pricing them share. */
#ifndef IMPORTER_SEARCH_H
#define IMPORTER_SEARCH_H

#include "importer/feeds.h"
#include "importer/shape.h"

#define WRAPPER_PREFIX "inlinesim.wrapper."

/* One variant that LLVM is asked about. */
struct job {
    struct shape *shape;
    uint32_t variant;
    LLVMValueRef wrapper, call;
    uint32_t wrapper_size;
    bool priced, single_block;
    int32_t cost;
    uint32_t vector_bonus;
    const char *cause; /* if it is never inlined */
};
DEFINE_ARRAY(JobArray, struct job);

struct search {
    struct unit *unit;
    GHashTable *variants; /* shape to variant, plus one */
    GHashTable *callers;  /* set of attributes to an empty function that has it */
    GHashTable *pins;     /* constant to a variable that holds it */
    JobArray *jobs;
    GHashTable *asleep;
    GPtrArray *woken;
    struct feeds *feeds;
    uint32_t *deep_shapes; /* for each function */
    /* Of callees whose wrappers exist at one time. Each batch takes passes over the whole unit. */
    uint64_t batch_instructions;
    bool inlining; /* The wrappers will hold their callees' bodies. */
};

static inline struct job *job_at(const struct search *search, uint32_t index)
{
    return &search->jobs->at[index];
}

static inline struct function *function_at(const struct search *search, uint32_t id)
{
    return &search->unit->program->functions[id];
}

/* variants.c: builds wrappers for the jobs from the batch's first on, as many as make a batch. */
void build_batch(struct search *search, struct span *batch);

/* prices.c: all that is measured of bodies and variants, but for machine code. */
bool price_variants(struct search *search, const struct earlier *earlier);

#endif
