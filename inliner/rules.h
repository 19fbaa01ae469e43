/* A setting's common parameters once every "auto" is decided for a profile. */
#ifndef INLINER_RULES_H
#define INLINER_RULES_H

#include "inliner/build.h"

struct rules {
    double values[COMMON_PARAM_COUNT]; /* None is "auto"; one that does not apply is infinite. */
    const struct summary *summary;
    struct build build;
    /* A mask of param_bit(): the parameters that the setting gives, which override a module's options. */
    uint64_t given;
    bool large_working_set; /* So much code is hot that all the rest is compiled for size. */
    uint64_t hot_count, cold_count;
    uint64_t size_count; /* Code whose count is at most this is compiled for size. */
    bool infers_flow;    /* Whether LLVM infers consistent block counts from the samples (profi). */
    bool symbol_list;    /* Whether the profile's symbol list is in force. */
    bool size_threshold; /* Whether callers that are optimised for size keep their own, lower threshold. */
};

struct rules rules_resolve(const struct graph *graph, const double *values);

/* Decides those of the CGSCC inliner's thresholds that are "auto", for one level. */
void rules_decide_thresholds(struct rules *rules, enum opt_level level);

static inline bool rules_flag(const struct rules *rules, enum common_param param)
{
    return rules->values[param] != 0;
}

static inline int64_t rules_integer(const struct rules *rules, enum common_param param)
{
    return (int64_t)rules->values[param];
}

/* How large a function of this size may grow. */
uint32_t rules_size_limit(const struct rules *rules, uint32_t size);

#endif
