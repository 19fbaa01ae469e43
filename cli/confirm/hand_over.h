/* The end of a tune: writes the result into its folder, and prints what was found. */
#ifndef CLI_CONFIRM_HAND_OVER_H
#define CLI_CONFIRM_HAND_OVER_H

#include "cli/confirm/builds.h"

struct hand_over {
    const struct builds *builds;
    const char *shown_folder;
    bool as_json, raw_names;
    const char *plan; /* With --pick: the digest of the files that the build was measured with. */
    const struct named_workloads *workloads; /* that the builds were measured on */
};

/* Gives the exit status. */
int hand_over(const struct hand_over *ending, struct tuner *tuner, uint32_t winner);

#endif
