/* How much of an exported result still fits the program. */
#ifndef SIM_STUDY_FRESHNESS_H
#define SIM_STUDY_FRESHNESS_H

#include "callgraph/elf/facts.h"

struct stale_function {
    const char *name; /* the profile's */
    double share;
    bool gone; /* or else its control flow has changed */
};
DEFINE_ARRAY(StaleFunctionArray, struct stale_function);

/*
 * The functions whose pseudo-probe checksums no longer match the profile's, with the largest share of the
 * samples first.
 */
StaleFunctionArray *stale_functions(const struct profile *profile, const struct elf_facts *binaries);

#endif
