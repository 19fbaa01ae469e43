/* For `tune --run`: a trial builds a study's program with a candidate's flags, and measures it. */
#ifndef CLI_CONFIRM_TRIAL_H
#define CLI_CONFIRM_TRIAL_H

#include "cli/confirm/timing.h"
#include "sim/belief/judge.h"
#include "sim/study/study.h"

/* What --cost says. */
enum asked_cost { ASKED_NO_COST, ASKED_INSTRUCTIONS, ASKED_TIME };

struct trials {
    /* Set before trials_start(). */
    const struct workload_commands *runs;
    const char *launcher; /* of the builds; may be NULL */
    enum asked_cost asked;
    bool output_varies; /* Only exit statuses are checked. */

    const struct study *study;
    GPtrArray *workspaces;       /* one for each of the builds that are made at once */
    GPtrArray *default_binaries; /* kept for timing; they were built in the first workspace */
    bool has_default;            /* The first build that works is LLVM's default. */
    /*
     * `counter` runs under qemu or a hardware counter, and `timer` natively. Each has its own expected
     * results, as a program may print something else under qemu.
     */
    struct runs counter, timer;
    bool counts, times;
    enum judge judge; /* once the default is measured */

    /* Of the last build that was measured. */
    json_t *symbols;    /* from each function's name to its bytes */
    json_t *counted;    /* from each function's name to its instructions, if it ran any */
    GString *functions; /* as functions.csv has them */
    uint64_t output;    /* a digest of what the workload printed; 0 if that varies */
};

/*
 * Replaces the study's variables, such as CFLAGS, with any that are set now, so that the result names those
 * that it was really built with.
 */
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

/* Measures everything but the time. For LLVM's default, it also chooses what builds are judged by. */
bool trials_measure(struct trials *trials, const struct trial *trial, struct measurement *measured,
                    struct error *err);

/* Whether the last failure was for a result that is not the default's. */
bool trials_differed(const struct trials *trials);

/* Times a measured build against the default. */
bool trials_time(struct trials *trials, const struct trial *trial, struct timing_aim aim,
                 struct measurement *measured, struct error *err);

#endif
