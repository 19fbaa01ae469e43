/* Real builds beside their simulations. */
#ifndef BENCH_FIT_BUILDS_H
#define BENCH_FIT_BUILDS_H

#include "sim/testbed.h"

enum quantity { BYTES, INSTRUCTIONS, QUANTITIES };

struct build {
    const char *program, *setting;
    uint32_t usual;                    /* the same program's build with LLVM's defaults */
    struct terms terms, guessed_terms; /* with the program's facts, and with none */
    double inlined;
    double real[QUANTITIES];
    double estimate[QUANTITIES]; /* by constants that were fitted on the other programs */
    double guess[QUANTITIES];    /* the same without facts */
};

/* Reads lines of FOLDER, SETTING, PROFILE, BYTES, INSTRUCTIONS and OPTIONS, and simulates each. */
bool builds_read(GArray *builds, GStringChunk *strings, struct error *err);

/* The constants that best fit all builds but those of one program, which may be NULL. */
struct model builds_fit(const GArray *builds, const char *left_out);

void builds_report(const GArray *builds, bool each);

#endif
