/* Builds a study's program with a candidate's flags, and measures it: the work of `tune --run`. */
#ifndef CLI_CONFIRM_TRIAL_H
#define CLI_CONFIRM_TRIAL_H

#include "cli/confirm/timing.h"
#include "sim/belief/judge.h"
#include "sim/study/study.h"

/* What --cost says. */
enum asked_cost { ASKED_NO_COST, ASKED_INSTRUCTIONS, ASKED_TIME };

struct trials {
    /* Set before trials_start(). */
    const GPtrArray *runs;
    const char *launcher; /* of the builds; may be NULL */
    enum asked_cost asked;
    bool output_varies; /* Only exit statuses are checked. */

    const struct study *study;
    GPtrArray *workspaces;       /* one for each of the builds that are made at once */
    GPtrArray *default_binaries; /* if builds are timed; they were built in the first workspace */
    bool has_default;            /* The first build that works is LLVM's default. */
    /* A program may print something else under qemu, so each way of running it keeps its own results. */
    struct runs counter, timer;
    bool counts, times;
    enum judge judge; /* once the default is measured */

    /* Of the last build that was measured. */
    json_t *symbols,
        *counted;       /* from each function's name to its bytes; and to its instructions, if it ran any */
    GString *functions; /* as functions.csv has them */
    uint64_t output;    /* a digest of what the workload printed; 0 if that varies */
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
    const char *folder; /* It has the configuration files, and gets the logs. */
    double timeout;
};

/* Trials of different slots may be built at once, and are then measured one by one. */
bool trials_build(const struct trials *trials, const struct trial *trial, struct error *err);

/* All but its time. For LLVM's default, this settles the judge. */
bool trials_measure(struct trials *trials, const struct trial *trial, struct measurement *measured,
                    struct error *err);

/* Whether the last failure was for a result that is not the default's. */
bool trials_differed(const struct trials *trials);

/* Times a measured build against the default. */
bool trials_time(struct trials *trials, const struct trial *trial, struct timing_aim aim,
                 struct time_change *time, struct error *err);

#endif
