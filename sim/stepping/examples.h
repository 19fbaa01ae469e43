/* The training rows for a model: one for each candidate that a student run meets (see teacher.h). */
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

/*
 * Calls `take` for each example, in order. The example's strings are valid only during the call. The run must
 * have been made with DETAIL_ALL.
 */
void examples_each(const struct runner *runner, void (*take)(void *data, const struct example *example),
                   void *data);

#endif
