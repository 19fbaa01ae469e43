/* What a profile holds, in figures. Samples are the counts of records. */
#ifndef CALLGRAPH_PROFILE_STATISTICS_H
#define CALLGRAPH_PROFILE_STATISTICS_H

#include "callgraph/profile/profile.h"

struct sample_share {
    uint32_t id;       /* of a name or a context; or a depth, in frames */
    uint32_t contexts; /* how many with samples it covers */
    uint64_t samples;
};
DEFINE_ARRAY(SampleShareArray, struct sample_share);

struct statistics {
    struct summary summaries[2]; /* computed from the records: as they are, and with contexts merged */
    uint64_t samples;
    uint32_t functions, contexts;                           /* that have a profile */
    uint32_t hashes;                                        /* names that are known only by their hashes */
    SampleShareArray *hottest_functions, *hottest_contexts; /* hottest first */
    SampleShareArray *depths;                               /* one for every depth that has a profile */
};

/* `top` bounds the two lists of the hottest. */
struct statistics statistics_of(const struct profile *profile, uint32_t top);
void statistics_clear(struct statistics *statistics);
typedef struct statistics Statistics;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statistics, statistics_clear)

#endif
