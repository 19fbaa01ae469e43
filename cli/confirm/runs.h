/* Runs the workload on each build, counts or times it, and checks its results against the default's. */
#ifndef CLI_CONFIRM_RUNS_H
#define CLI_CONFIRM_RUNS_H

#include "cli/confirm/run_result.h"

/* A run's cost is its instructions under qemu, those by the processor's counter, or its time. */
enum run_cost { RUN_COST_EMULATED, RUN_COST_COUNTED, RUN_COST_TIMED };

struct runs {
    /* Set these first. */
    enum run_cost cost;
    struct file_watch *watch; /* NULL if only exit statuses are checked; runs_clear() frees it. */

    struct expectation expected;
    bool warms_up; /* The default's first run was unlike the rest, so each build gets a warm-up run. */
    bool noisy;    /* Its instructions differ from run to run. */
    bool differed; /* The last failure was for a result that is not the default's. */
    /*
     * The tally of the last run that was not part of a timing. Without qemu, it has only the list of
     * functions.
     */
    struct tally_file *tally;
};

void runs_clear(struct runs *runs);

/*
 * Measures LLVM's default, and learns what results to expect. If its instruction count is noisy, `cost` is
 * the lowest.
 */
bool runs_measure_default(struct runs *runs, struct workload *workload, double *cost, struct error *err);

/*
 * Measures another build, after the default. If counts are noisy, `cost` is the highest of several, so that
 * noise is not taken for a gain.
 */
bool runs_measure(struct runs *runs, struct workload *workload, double *cost, struct error *err);

/* Makes one run of a timed pair, and leaves its time in the workload. */
bool runs_time(struct runs *runs, struct workload *workload, bool is_default, struct error *err);

#endif
