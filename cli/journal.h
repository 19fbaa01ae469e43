/* Runs a sweep so that its rows outlive an interruption: each is written out as soon as it is known. */
#ifndef CLI_JOURNAL_H
#define CLI_JOURNAL_H

#include "sim/sweep/sweep.h"

struct journal_options {
    struct sweep_options sweep; /* without `on_point` */
    const char *identity;
    const char
        *path;   /* A file that is rewritten with the rows that are done, and then gets the rest; or NULL. */
    bool stream; /* Whether the shard's CSV goes to standard output too, in order. */
};

/*
 * Takes the points that a file has as done. Rows with the estimates of an earlier release are copied aside
 * instead, and run again.
 */
bool journal_resume(struct sweep *sweep, const char *identity, const char *path, struct error *err);

/* After a signal it says where the rows are, and does not return. */
bool journal_run(struct sweep *sweep, struct testbed *testbed, const struct journal_options *options,
                 struct error *err);

/* The header, and the rows that are done. */
GString *journal_csv(const struct sweep *sweep, const char *identity);

#endif
