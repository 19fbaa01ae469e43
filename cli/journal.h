/* Runs a sweep so that its rows outlive an interruption: each is written out as soon as it is known. */
#ifndef CLI_JOURNAL_H
#define CLI_JOURNAL_H

#include "sim/sweep/sweep.h"

struct journal_options {
    struct sweep_options sweep; /* without `on_point` */
    const char *identity;
    const char *resume;  /* the user's file of rows, or NULL */
    const char *partial; /* without `resume`, the file for rows beside the output; or NULL */
    bool stream;         /* Whether the shard's CSV goes to standard output, in order. */
    /* Runs the points that are left, with these options. */
    bool (*run)(void *data, const struct sweep_options *options, struct error *err);
    /* Hands the result over once every point is done, and gives an exit status. May be NULL. */
    int (*deliver)(void *data);
    void *data;
};

/* Gives an exit status. After a signal it says where the rows are, and does not return. */
int journal_run(struct sweep *sweep, const struct journal_options *options);

#endif
