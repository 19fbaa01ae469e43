/* Builds a tuner's most promising candidates for real, one after another. */
#ifndef CLI_FINALISTS_H
#define CLI_FINALISTS_H

#include "sim/tune/tune.h"

struct finals {
    const char *command, *folder; /* The folder is absolute. */
    unsigned builds;              /* every run of the command counts */
    unsigned timeout;             /* in seconds; 0 takes it from the builds so far */
    size_t points;                /* to simulate between two builds */
};

/* Fails only if files cannot be written, or if LLVM's default cannot be measured. It stops early on a signal.
 */
bool finals_run(struct tuner *tuner, const struct finals *finals, struct error *err);

#endif
