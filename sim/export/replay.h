/*
 * The vetoes of a run, as files for -cgscc-inline-replay. They never force: LLVM checks nothing before it
 * replays an inlining, so such a line could make wrong code once the callee changes.
 */
#ifndef SIM_EXPORT_REPLAY_H
#define SIM_EXPORT_REPLAY_H

#include "inliner/pipeline/pipeline.h"

struct replay {
    char *text; /* NULL if the step needs none */
    /* It holds a digest of the text, since caches of compilers and of ThinLTO look only at the options. */
    char *name;
    size_t lines;
};

/* One file for a range of steps, from a pipeline that has recorded. `with_refusals` adds the calls that are
 * clearly too costly. */
struct replay replay_for(const struct pipeline *pipeline, enum lto_step first, enum lto_step last,
                         bool with_refusals);
void replay_clear(struct replay *replay);

/* Whether replay_for() could give a file this name. */
bool replay_named(const char *name);

#endif
