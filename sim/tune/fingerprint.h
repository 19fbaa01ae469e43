/*
 * A small sketch of the binary that a run predicts. Settings that are far apart often give the same hot code,
 * and a small step can rearrange it, so builds are compared by this and not by their parameters.
 */
#ifndef SIM_TUNE_FINGERPRINT_H
#define SIM_TUNE_FINGERPRINT_H

#include "sim/testbed.h"

enum { FINGERPRINT_BINS = 256 };

/* Bytes are shares of the size of LLVM's default build; the others, of its instructions executed. */
enum trait {
    TRAIT_BYTES,
    TRAIT_CALLS,
    TRAIT_SIZE_WORK,    /* in functions whose level is `size` or `minsize` */
    TRAIT_MINSIZE_WORK, /* and for `minsize` alone */
    TRAITS
};

struct fingerprint {
    float bins[TRAITS][FINGERPRINT_BINS]; /* Function f adds to bin f % FINGERPRINT_BINS. */
};

/* To be freed. */
struct fingerprint *fingerprint_of(const struct runner *runner);

/* Each is the square of a Euclidean distance, so that it can stand for a variance. */
enum gap {
    GAP_BYTES,  /* the bytes that one build has in a function and the other lacks */
    GAP_CALLS,  /* likewise for the calls that functions make */
    GAP_LEVELS, /* and for the work at each level */
    GAP_ALL_LEVELS, /* the squares of the changes in all work at each level, whose price may be off everywhere */
    GAP_ANY,    /* 1 for any two builds: their code lies at other addresses, and has other registers */
    GAP_COUNT
};

void fingerprint_gaps(const struct fingerprint *a, const struct fingerprint *b, double gaps[GAP_COUNT]);

#endif
