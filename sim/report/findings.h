/* All that a report works out beyond the runs of its overview. */
#ifndef SIM_REPORT_FINDINGS_H
#define SIM_REPORT_FINDINGS_H

#include "sim/analysis/attribution.h"
#include "sim/analysis/final_calls.h"
#include "sim/explain/what_if.h"
#include "sim/report/advice.h"

/* A setting whose changes from LLVM's default are known function by function. */
struct examined {
    uint32_t point;  /* in the overview */
    GArray *changes; /* of struct function_shift */
};

/* The search for a change that flips a call is run for this many: the hottest that stay calls. */
enum { SEARCHED_CALLS = 5 };

struct findings {
    const struct overview *overview;
    uint32_t usual, picks[AIM_COUNT]; /* points; a pick may be NONE */
    GArray *examined;                 /* of struct examined: the subject, the picks and `also` */
    GArray *calls;                    /* of struct final_call */
    struct callee_share *shares;
    uint32_t searched[SEARCHED_CALLS], searched_count; /* indexes into `calls` */
    struct what_ifs what_ifs[SEARCHED_CALLS][WHAT_IF_QUESTIONS];
};

/* `also` is one more point to examine, or NONE. NULL on failure. */
struct findings *findings_new(const struct overview *overview, uint32_t also, struct error *err);
void findings_free(struct findings *findings);
typedef struct findings Findings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

#endif
