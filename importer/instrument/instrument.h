/*
 * Makes a module count its own calling contexts, for `record --recorder native`. See recorder/native/.
 *
 * The module gets the pseudo probes or the discriminators that a real build would give it. Its small
 * functions are then inlined, by passes that lose no block, so that the counts stay exact. Only then does it
 * get counters. So a tree of inlined functions finds its context once, and the blocks that always run
 * together share a counter.
 */
#ifndef IMPORTER_INSTRUMENT_INSTRUMENT_H
#define IMPORTER_INSTRUMENT_INSTRUMENT_H

#include "callgraph/support/error.h"

/*
 * Rewrites a bitcode file on which no pass has run. `runtime` is the path of recorder/native/runtime.c as
 * textual IR. A module for another processor than the runtime's is left as it is.
 */
bool instrument_file(const char *path, const char *runtime, bool by_probe, struct error *err);

#endif
