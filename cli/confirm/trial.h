/* Builds a study's program with a candidate's flags, and measures it: the work of `tune --run`. */
#ifndef CLI_CONFIRM_TRIAL_H
#define CLI_CONFIRM_TRIAL_H

#include "cli/confirm/runs.h"
#include "sim/study/pairs.h"
#include "sim/study/study.h"
#include "sim/tune/lessons.h"

struct trials {
    /* Set before trials_start(). */
    const GPtrArray *runs;
    const char *launcher; /* of the builds; may be NULL */
    bool timed;           /* The cost is time, and not instructions. */
    bool output_varies;   /* Only exit statuses are checked. */
    double turning_point; /* the logarithm of the ratio of times that a choice turns on; it may be moved */

    const struct study *study;
    GPtrArray *workspaces;       /* one for each of the builds that are made at once */
    GPtrArray *default_binaries; /* if the cost is time; they were built in the first workspace */
    bool has_default;            /* The first build that works is LLVM's default. */
    struct runs measurer;
    double default_seconds;

    /* Of the last build that was measured. */
    GArray *functions; /* of struct measured_function */
    GStringChunk *names;
    struct time_change time; /* Its `pairs` is 0 unless it was timed against the default. */
};

/* Variables such as CFLAGS that are set now replace the study's, so that the result names those it was built
 * with. */
void trials_adopt_variables(struct study *study);

/* The study must have a build, whose command this prints. `owner` is the result's folder, absolute. */
bool trials_start(struct trials *trials, const struct study *study, const char *owner, unsigned slots,
                  struct error *err);
void trials_clear(struct trials *trials);

struct trial {
    unsigned slot;      /* its workspace; LLVM's default must have the first */
    const char *folder; /* It has the configuration files, if the build has a profile, and gets the logs. */
    bool with_profile;
    double timeout;
};

/* Trials of different slots may be built at once, and are then measured one by one. */
bool trials_build(const struct trials *trials, const struct trial *trial, struct error *err);
bool trials_measure(struct trials *trials, const struct trial *trial, double *size, double *cost,
                    struct error *err);

#endif
