/* The rows that a model learns from: each candidate as a student of a finished run meets it. */
#ifndef SIM_STEPPING_EXAMPLES_H
#define SIM_STEPPING_EXAMPLES_H

#include "sim/stepping/episode.h"
#include "sim/stepping/teacher.h"

struct example {
    const char *module, *caller, *callee, *context;
    const char *file; /* may be NULL */
    double features[FEATURE_COUNT];
    struct label label;
};

/* Calls `take` for each, in order; its texts last until it returns. The runner must have recorded. */
void examples_each(const struct runner *runner, void (*take)(void *data, const struct example *example),
                   void *data);

#endif
