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
    /* The functions that the always-inliner is made to skip: see SKIP_ATTRIBUTE in variants.c. */
    GHashTable *skipped;
    GPtrArray *unskipped; /* those that the current batch needs it to read */
    struct feeds *feeds;
    uint32_t *deep_shapes; /* for each function, how much of its quota of shapes is used */
    /*
     * The most IR instructions in one batch of wrappers. A batch should be large, since each takes passes
     * over the whole unit.
     */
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

/* prices.c: measures everything about the bodies and variants, except their machine code. */
bool price_variants(struct search *search, const struct earlier *earlier);

#endif
