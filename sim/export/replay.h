/*
 * The vetoes of a run, as files for -cgscc-inline-replay. They never force: LLVM checks nothing before it
 * replays an inlining, so such a line could make wrong code once the callee changes.
 */
#ifndef SIM_EXPORT_REPLAY_H
#define SIM_EXPORT_REPLAY_H

#include "inliner/pipeline/pipeline.h"

struct replay {
    char *text; /* NULL if the step needs none */
    /*
     * The file's name. It includes a digest of the text, because compiler and ThinLTO caches look only at the
     * options.
     */
    char *name;
    size_t lines;
};

/*
 * Makes one replay file for a range of steps, from a pipeline that was run with DETAIL_ALL. `with_refusals`
 * also vetoes the calls that are clearly too costly.
 */
struct replay replay_for(const struct pipeline *pipeline, enum lto_step first, enum lto_step last,
                         bool with_refusals);
void replay_clear(struct replay *replay);

/* Whether replay_for() could give a file this name. */
bool replay_named(const char *name);

#endif
