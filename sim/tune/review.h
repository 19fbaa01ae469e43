/* How a tuned build differs from LLVM's default: in which functions, and by which calls of the source. */
#ifndef SIM_TUNE_REVIEW_H
#define SIM_TUNE_REVIEW_H

#include "sim/tune/tune.h"

#include <jansson.h>

enum { REVIEW_BEFORE, REVIEW_AFTER, REVIEW_SIDES };

struct function_change {
    uint32_t function;
    double bytes[REVIEW_SIDES]; /* 0 if it is not in that binary */
    double moved; /* of the difference, by estimate: the bytes that went to or came from other functions */
};
DEFINE_ARRAY(FunctionChangeArray, struct function_change);

/* One call of the source, to one callee, over all of its copies. Its figures are estimates. */
struct call_change {
    uint32_t caller, call, callee;
    uint32_t inlined[REVIEW_SIDES]; /* copies */
    /* What those copies add, with a share of the callee's body if that comes or goes. */
    double bytes;
    double calls; /* the change in those that are made, in samples */
};
DEFINE_ARRAY(CallChangeArray, struct call_change);

struct review {
    bool measured;                  /* The functions' bytes are those of real builds. */
    FunctionChangeArray *functions; /* those that changed, the one that shrank most first */
    /* Those that are inlined more or less often, the one that did most for the goal first. */
    CallChangeArray *calls;
};

/* `symbols` are objects from each name to its bytes in the two real builds; either may be NULL. */
bool review_make(struct review *review, const struct tuner *tuner, uint32_t winner,
                 json_t *const symbols[REVIEW_SIDES], struct error *err);
void review_clear(struct review *review);
typedef struct review Review;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Review, review_clear)

#endif
