/*
 * A small sketch of the binary that a run predicts. Settings that are far apart often give the same hot code,
 * and a small step can rearrange it, so builds are compared by this and not by their parameters.
 */
#ifndef SIM_TUNE_FINGERPRINT_H
#define SIM_TUNE_FINGERPRINT_H

#include "sim/testbed.h"

enum { FINGERPRINT_BINS = 256, FINGERPRINT_BUSIEST = 64 };

struct busy_function {
    uint32_t id;
    float work; /* with that of all that is inlined into it */
    float log_bytes;
};

/* Bytes are shares of the size of LLVM's default build; calls and work, of its instructions executed. */
struct fingerprint {
    float bytes[FINGERPRINT_BINS], calls[FINGERPRINT_BINS]; /* Function f adds to bin f % FINGERPRINT_BINS. */
    struct busy_function busiest[FINGERPRINT_BUSIEST];      /* in the order of their ids */
    uint32_t busy_count;
};

/* To be freed. */
struct fingerprint *fingerprint_of(const struct runner *runner);

enum gap {
    GAP_BYTES, /* the bytes that one build has in a function and the other lacks */
    GAP_CALLS, /* likewise for the calls that functions make */
    GAP_WORK,  /* the sum of the squares of the work that has moved, or whose function has changed in size */
    GAP_COUNT
};

/* Each is the square of a Euclidean distance, so that it can stand for a variance. */
void fingerprint_gaps(const struct fingerprint *a, const struct fingerprint *b, double gaps[GAP_COUNT]);

#endif
