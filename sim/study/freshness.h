/* How much of an exported result still fits the program. */
#ifndef SIM_STUDY_FRESHNESS_H
#define SIM_STUDY_FRESHNESS_H

#include "callgraph/elf/facts.h"

struct stale_function {
    const char *name; /* the profile's */
    double share;
    bool gone; /* or else its control flow has changed */
};

/* Of struct stale_function, by the checksums of pseudo probes; the largest share of the samples first. */
GArray *stale_functions(const struct profile *profile, const struct elf_facts *binaries);

#endif
