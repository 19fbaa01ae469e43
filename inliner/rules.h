/* A setting's common parameters once every "auto" is decided for a profile. */
#ifndef INLINER_RULES_H
#define INLINER_RULES_H

#include "callgraph/graph/graph.h"
#include "inliner/params.h"

struct rules {
    double values[COMMON_PARAM_COUNT]; /* Only max-bloat may be infinite, and none is "auto". */
    const struct summary *summary;
    uint64_t hot_count, cold_count;
    bool symbol_list;    /* Whether the profile's symbol list is in force. */
    bool size_threshold; /* Whether callers that are optimised for size keep their own, lower threshold. */
};

struct rules rules_resolve(const struct graph *graph, const double *values);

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
