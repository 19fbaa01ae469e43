/* A loaded study, which its results and runs keep alive. */
#ifndef LIBRARY_STUDY_H
#define LIBRARY_STUDY_H

#include "inlinesim/inlinesim.h"
#include "sim/open/inputs.h"

struct inlinesim_study {
    struct inputs inputs;
    struct testbed *testbed;
    GPtrArray *texts; /* the texts that `inputs` points to */
    GPtrArray *files; /* the input files, which an export must not replace */
    char *warnings;
    GMutex lock;
    GPtrArray *idle; /* runners whose last run may speed up the next */
};

struct inlinesim_study *study_hold(struct inlinesim_study *study);

/* Takes an idle runner, or makes one, for one thread to use until study_give_back(). */
struct runner *study_take_runner(struct inlinesim_study *study);
void study_give_back(struct inlinesim_study *study, struct runner *runner);

#endif
