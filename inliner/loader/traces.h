/*
 * The cache of the sample loader's work on each function, so that a run decides again only for the functions
 * that a change reaches. A function's trace holds what the loader read, and what it made of that. It is valid
 * while the function's contexts and callees are the same, and the thresholds stay in its valid ranges.
 *
 * Traces hold no decisions, so only a plan that is `muted` has them.
 */
#ifndef INLINER_LOADER_TRACES_H
#define INLINER_LOADER_TRACES_H

#include "inliner/plan/plan.h"

struct loader;

struct loader_traces *loader_traces_new(const struct plan *plan);
void loader_traces_free(struct loader_traces *traces);

/* Comes at the start of each run of the loader. */
void loader_traces_start(struct loader *loader);

/*
 * Comes before each module. If all the traces of the module's last run are still valid, it repeats them
 * without the context tracker, and gives true.
 */
bool loader_replay_module(struct loader *loader, uint32_t module);

/* Repeats the function whose base profile the loader has found, if it has a valid trace. */
bool loader_replay(struct loader *loader);

/* Otherwise these come before and after the work on it. The second also closes it, if the plan has a host. */
void loader_start_trace(struct loader *loader);
void loader_finish_trace(struct loader *loader);

/* --- For the work in between. Each does nothing in a run without traces. --- */

/* Comes before the loader reads anything of another function. It takes NONE too. */
void loader_trace_callee(const struct loader *loader, uint32_t function);
/* Comes before an inlining. */
void loader_trace_inlining(const struct loader *loader, uint32_t site);
/* Comes after a promotion. */
void loader_trace_promotion(const struct loader *loader, uint32_t indirect, uint32_t target);

#endif
