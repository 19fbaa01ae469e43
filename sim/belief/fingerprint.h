/*
 * A feature vector for the binary that a run predicts, with its functions hashed into a fixed number of bins.
 * Settings that are far apart often give the same hot code, and a small change of setting can rearrange it.
 * So builds are compared by their fingerprints and not by their parameters.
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
 * What each bin holds. Bytes are a share of the size of LLVM's default build, and the others are shares of
 * the instructions that it executes. Work is binned by the source function, which stays the same whatever it
 * is inlined into.
 */
enum trait {
    TRAIT_BYTES,
    TRAIT_CALLS,        /* the calls to the function */
    TRAIT_SIZE_WORK,    /* its work in functions whose level is `size` or `minsize` */
    TRAIT_MINSIZE_WORK, /* its work in functions whose level is `minsize` */
    TRAITS
};

struct fingerprint {
    float bins[TRAITS][FINGERPRINT_BINS];
    bool marked; /* A profile with marks steers its sample loader. */
};

/* To be freed. */
struct fingerprint *fingerprint_of(const struct runner *runner);

/*
 * The work of one source function's code within a function of the binary: an inlined copy, or the function's
 * own body.
 */
struct source_work {
    uint32_t source;
    double work; /* in the model's instructions, as compiled for speed */
};
DEFINE_ARRAY(SourceWorkArray, struct source_work);

/* Lists the parts of a function of the binary that ran. */
SourceWorkArray *work_by_source(const struct runner *runner, uint32_t function);

/*
 * The gaps are the distances between two fingerprints. Each can be written as a squared Euclidean distance,
 * which makes it valid as the variance of a Brownian motion.
 */
enum gap {
    GAP_BYTES,  /* the sum of the absolute differences in each function's bytes */
    GAP_CALLS,  /* the sum of the absolute differences in the calls to each function */
    GAP_LEVELS, /* the sum of the absolute differences in each function's work at each level */
    /*
     * The squared differences in the total work at each level, since the model may misprice a level
     * everywhere.
     */
    GAP_ALL_LEVELS,
    GAP_ALL_CALLS, /* the squared difference in the total calls */
    /*
     * 1 if only one build has a marked profile. The search by call exploits the model's errors, so its
     * results share them.
     */
    GAP_MARKS,
    GAP_ANY, /* 1 for any two builds: their code lies at other addresses, and has other registers */
    GAP_COUNT
};

void fingerprint_gaps(const struct fingerprint *a, const struct fingerprint *b, double gaps[GAP_COUNT]);

#endif
