/*
 * The passes that follow the sample loader in one module (LLVM 19): promotion of hot indirect calls, the
 * always-inliner, and the CGSCC inliner.
 */
#ifndef INLINER_CGSCC_CGSCC_H
#define INLINER_CGSCC_CGSCC_H

#include "inliner/cgscc/ir_module.h"

struct cgscc_options {
    bool profile;  /* Whether the build has one. */
    bool record;   /* Whether to log the decisions. */
    bool promotes; /* No step before an LTO link does. */
    bool defers;   /* It may leave a call, so that the caller can be inlined itself. */
    bool caches;   /* Whether to keep and reuse traces of its work: see trace.h. It must not also `record`. */
};

/* One serves many runs on one struct ir_module. */
struct cgscc *cgscc_new(struct ir_module *module);
void cgscc_free(struct cgscc *cgscc);

struct cgscc_totals {
    uint64_t inlined;
    uint64_t visits_run; /* The visits to a function that no trace could stand for. */
};

/* Leaves the module pruned. */
struct cgscc_totals cgscc_run(struct cgscc *cgscc, struct cgscc_options options);

#endif
