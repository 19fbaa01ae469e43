/* Runs the workload on one build after another: counts or times it, and holds its results to the default's.
 */
#ifndef CLI_CONFIRM_RUNS_H
#define CLI_CONFIRM_RUNS_H

#include "cli/confirm/run_result.h"

struct runs {
    /* Set these first. */
    bool timed;               /* The cost is time, and not instructions. */
    struct file_watch *watch; /* NULL if only exit statuses are checked; runs_clear() frees it. */

    struct expectation expected;
    bool warms_up; /* The default's first run was unlike the rest, so that of each build does not count. */
    bool noisy;    /* Its instructions differ from run to run. */
    bool differed; /* The last failure was for a result that is not the default's. */
    /* Of the last run that was not for timing. If the cost is time, it only lists the functions. */
    struct tally_file *tally;
};

void runs_clear(struct runs *runs);

/* The default comes first. Where instructions are noisy, it gets its lowest count, and the others their
 * highest. */
bool runs_measure_default(struct runs *runs, struct workload *workload, double *cost, struct error *err);
bool runs_measure(struct runs *runs, struct workload *workload, double *cost, struct error *err);

/* One run of a pair; its time is in the workload. */
bool runs_time(struct runs *runs, struct workload *workload, bool is_default, struct error *err);

#endif
