/* What a profile holds, in figures. Samples are the counts of records. */
#ifndef CALLGRAPH_PROFILE_SURVEY_H
#define CALLGRAPH_PROFILE_SURVEY_H

#include "callgraph/profile/profile.h"

struct sample_share {
    uint32_t id;       /* of a name or a context; or a depth, in frames */
    uint32_t contexts; /* how many with samples it covers */
    uint64_t samples;
};

struct survey {
    struct summary summaries[2]; /* computed from the records: as they are, and with contexts merged */
    uint64_t samples;
    uint32_t functions, contexts; /* that have a profile */
    uint32_t hashes;              /* names that are known only by their hashes */
    /* Of struct sample_share. The first two are hottest first; the last has every depth that has a profile.
     */
    GArray *hottest_functions, *hottest_contexts, *depths;
};

/* `top` bounds the two lists of the hottest. */
struct survey survey_profile(const struct profile *profile, uint32_t top);
void survey_clear(struct survey *survey);
typedef struct survey Survey;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

#endif
