/*
 * The cache of the sample loader's work on each function, so that a run decides again only for the functions
 * that a change reaches. A function's trace holds what the loader read, and the inlinings and counts that it
 * made of that. It is valid while the function's contexts and callees are the same, and the thresholds stay in
 * its valid ranges. The inlinings are then repeated in the plan, which keeps its own sizes and counts right.
 *
 * Traces hold no decisions, so only a plan that is `muted` has them.
 */
#ifndef INLINER_LOADER_TRACES_H
#define INLINER_LOADER_TRACES_H

#include "inliner/loader/loader.h"

struct loader_traces *loader_traces_new(const struct program *program);
void loader_traces_free(struct loader_traces *traces);

/* Repeats a whole module, without the context tracker, if all the traces of its last run are still valid. */
bool loader_replay_module(struct loader *loader, uint32_t module);

/* Repeats the function that the loader has started, if it has a valid trace. */
bool loader_replay(struct loader *loader);

/* Otherwise these come before and after the work on it. */
void loader_start_trace(struct loader *loader);
void loader_finish_trace(struct loader *loader);

/* What the loader does at a site. */
enum loader_action { ACTION_PRICE, ACTION_INLINE, ACTION_PROMOTE };

/* Comes before a price or an inlining, and after a promotion, with the site that it has made. */
void loader_trace(const struct loader *loader, enum loader_action action, uint32_t site);

#endif
