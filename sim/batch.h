/* Runs many settings on threads. Each total depends on its setting alone, whatever the number of threads. */
#ifndef SIM_BATCH_H
#define SIM_BATCH_H

#include "sim/testbed.h"

/* `jobs` of 0 uses every processor. On failure, the error is that of the first setting that failed. */
bool batch_run(struct testbed *testbed, const struct setting *settings, struct totals *totals, size_t count,
               unsigned jobs, struct error *err);

/*
 * A batch for batch_each(), which suits a caller that makes its settings on demand or wants each outcome as
 * it comes. It gives either `settings` or `setting`.
 */
struct batch {
    size_t count;
    unsigned jobs;
    void *data;
    const struct setting *settings;
    /* Makes one setting. Threads call this at once. */
    struct setting (*setting)(void *data, size_t index);
    /* Called by one thread at a time, in no fixed order. Returning false ends the batch early. */
    bool (*done)(void *data, size_t index, const struct runner *runner);
    bool skip_failures; /* Whether a setting that fails is passed over; otherwise it ends the batch. */
    bool record;        /* Whether `done` needs decisions; otherwise it may read only the figures. */
};

bool batch_each(struct testbed *testbed, const struct batch *batch, struct error *err);

#endif
