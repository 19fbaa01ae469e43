/* The totals of a run's code and overhead, before the model's weights are applied. */
#ifndef SIM_TERMS_H
#define SIM_TERMS_H

#include "sim/overhead.h"

struct terms {
    double size[CODE_PARTS], overhead[OVERHEAD_PARTS];
    struct work work;
    double running_bytes;
    double overdrawn_bytes; /* from model_overdrawn_bytes(); terms_of() leaves it 0 */
};

/* Also fills `code` and `overhead` for each function of the program. */
struct terms terms_of(const struct pipeline *pipeline, bool profiled, struct code *code,
                      struct overhead *overhead);

/* The cache key for the terms of one pipeline's runs. No run has a key of all zeros. */
struct terms_key {
    uint64_t version, size_count;
    bool large_working_set, pgso;
};

static inline struct terms_key terms_key_of(const struct pipeline *pipeline)
{
    const struct rules *rules = pipeline->rules;
    return (struct terms_key){pipeline->version, rules->size_count, rules->large_working_set,
                              rules_flag(rules, P_PGSO)};
}

static inline bool terms_keys_equal(const struct terms_key *a, const struct terms_key *b)
{
    return a->version == b->version && a->size_count == b->size_count &&
           a->large_working_set == b->large_working_set && a->pgso == b->pgso;
}

#endif
