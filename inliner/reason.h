/* Why a call was inlined, or was not. */
#ifndef INLINER_REASON_H
#define INLINER_REASON_H

#include <stdbool.h>

enum reason {
    /* For inlining. */
    REASON_HOT,
    REASON_LOCALLY_HOT,
    REASON_CHEAP,
    REASON_ALWAYS,
    REASON_MARKED,
    REASON_HOT_BLOCK,
    REASON_LEADS_TO_HOT,
    REASON_LAST_CALL,
    REASON_CHOSEN,
    REASON_PAYS,
    REASON_FREES_BODY,

    /* For not inlining. reason_inlines() relies on REASON_COLD being the first of these. */
    REASON_COLD,
    REASON_TOO_COSTLY,
    REASON_NEVER,
    REASON_RECURSIVE,
    REASON_STACK,
    REASON_NO_DEFINITION,
    REASON_NO_DEBUG_INFO,
    REASON_SIZE_LIMIT,
    REASON_BUDGET,
    REASON_NOT_PROMOTABLE,
    REASON_PROMOTION_LIMIT,
    REASON_MINOR_TARGET,
    REASON_DISABLED,
    REASON_DEFERRED,
    REASON_NO_CONTEXT,
    REASON_NOT_CHOSEN,
    REASON_LOW_GAIN,
    REASON_BRINGS_BACK,
    REASON_ALIAS,
    REASON_NOT_IMPORTED,
    REASON_VETOED,
    REASON_FRAME,
    REASON_COUNT
};

static inline bool reason_inlines(enum reason reason)
{
    return reason < REASON_COLD;
}

/* Returns the reason's name in the output. */
const char *reason_name(enum reason reason);
/* Returns a sentence that explains the reason. */
const char *reason_meaning(enum reason reason);

#endif
