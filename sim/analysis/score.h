/* A plan that was made on one profile, scored on another of the same program, before the CGSCC inliner. */
#ifndef SIM_ANALYSIS_SCORE_H
#define SIM_ANALYSIS_SCORE_H

#include "sim/testbed.h"

struct score {
    double planned_share; /* of the first profile's calls, that the plan removes */
    double calls;         /* in the other profile, in samples */
    double calls_removed; /* those that the same plan removes */
    /* The calls removed and the growth if the policy plans on the other profile instead. */
    double replanned, replanned_ir_growth;
};

/* `other` runs on a sibling of the testbed of `planned`, which has made its plan. */
bool score_plan(struct runner *planned, struct runner *other, struct score *score, struct error *err);

#endif
