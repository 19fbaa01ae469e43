/*
 * A small sketch of the binary that a run predicts. Settings that are far apart often give the same hot code,
 * and a small step can rearrange it, so builds are compared by this and not by their parameters.
 */
#ifndef SIM_BELIEF_FINGERPRINT_H
#define SIM_BELIEF_FINGERPRINT_H

#include "sim/testbed.h"

enum { FINGERPRINT_BINS = 512 };

static inline uint32_t fingerprint_bin(uint32_t function)
{
    return function % FINGERPRINT_BINS;
}

/*
 * Bytes are shares of the size of LLVM's default build; the others, of its instructions executed. Those go by
 * the function of the source, which stays the same whatever it is inlined into.
 */
enum trait {
    TRAIT_BYTES,
    TRAIT_CALLS,        /* to it */
    TRAIT_SIZE_WORK,    /* its work in functions whose level is `size` or `minsize` */
    TRAIT_MINSIZE_WORK, /* and for `minsize` alone */
    TRAITS
};

struct fingerprint {
    float bins[TRAITS][FINGERPRINT_BINS];
    bool marked; /* A profile with marks steers its sample loader. */
};

/* To be freed. */
struct fingerprint *fingerprint_of(const struct runner *runner);

/* A copy in a function of the binary, or its own body. */
struct source_work {
    uint32_t source;
    double work; /* in the model's instructions, as compiled for speed */
};
DEFINE_ARRAY(SourceWorkArray, struct source_work);

/* Of those, for the parts of a function that ran. */
SourceWorkArray *work_by_source(const struct runner *runner, uint32_t function);

/* Each is the square of a Euclidean distance, so that it can stand for a variance. */
enum gap {
    GAP_BYTES,      /* the bytes that one build has in a function and the other lacks */
    GAP_CALLS,      /* likewise for the calls to each function */
    GAP_LEVELS,     /* and for the work at each level */
    GAP_ALL_LEVELS, /* the squares of the changes in all work at each level, whose price may be off everywhere
                     */
    GAP_ALL_CALLS,  /* likewise for all calls */
    GAP_MARKS, /* 1 if only one has a marked profile: a search by call seeks out the model's errors, and so
                  shares them */
    GAP_ANY,   /* 1 for any two builds: their code lies at other addresses, and has other registers */
    GAP_COUNT
};

void fingerprint_gaps(const struct fingerprint *a, const struct fingerprint *b, double gaps[GAP_COUNT]);

#endif
