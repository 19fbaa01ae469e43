/* All that a report works out beyond the runs of its overview. */
#ifndef SIM_REPORT_FINDINGS_H
#define SIM_REPORT_FINDINGS_H

#include "sim/analysis/attribution.h"
#include "sim/analysis/final_calls.h"
#include "sim/explain/what_if.h"
#include "sim/report/advice.h"

/* A setting whose changes from LLVM's default are known function by function. */
struct examined {
    uint32_t point; /* in the overview */
    FunctionShiftArray *changes;
};
DEFINE_ARRAY(ExaminedArray, struct examined);

/* How many of the hottest remaining calls get a search for a change that would inline them. */
enum { SEARCHED_CALLS = 5 };

/* A tuning, and its builds' points in the overview. A point is NONE if the setting cannot be run. */
struct tuned_points {
    json_t *tuning;            /* what `tune` saved, or NULL */
    uint32_t result;           /* the build that it chose */
    uint32_t picks[AIM_COUNT]; /* those of advice_measured_pick() */
};

struct findings {
    const struct overview *overview;
    uint32_t usual, picks[AIM_COUNT]; /* points; a pick may be NONE */
    ExaminedArray *examined;          /* the subject, the picks and a tuning's result */
    FinalCallArray *calls;
    struct callee_share *shares;
    uint32_t searched[SEARCHED_CALLS], searched_count; /* indexes into `calls` */
    struct what_ifs what_ifs[SEARCHED_CALLS][WHAT_IF_QUESTIONS];
};

/* NULL on failure. */
struct findings *findings_new(const struct overview *overview, const struct tuned_points *tuned,
                              struct error *err);
void findings_free(struct findings *findings);
typedef struct findings Findings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

#endif
