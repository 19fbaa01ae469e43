/* Parameters. Each is declared once, and parsing, range checks, help, sweep axes and LLVM flags follow. */
#ifndef INLINER_PARAMS_H
#define INLINER_PARAMS_H

#include "callgraph/support/base.h"

#include <math.h>

/* As an initial value: decided from the profile, as LLVM decides it. Typed and shown as "auto". */
#define PARAM_AUTO NAN

enum param_kind { PARAM_INTEGER, PARAM_REAL, PARAM_FLAG, PARAM_WORD };

struct param {
    const char *name;
    enum param_kind kind;
    double initial, min, max;
    const char *help;
    const char *llvm;         /* LLVM's option for it, without the dash; NULL if there is none */
    double llvm_scale;        /* LLVM's value for our 1; 0 means 1 */
    const char *const *words; /* for PARAM_WORD, ended by NULL; the value is the index */
    bool rebuilds_graph;      /* Each of its values needs a graph of its own. */
};

/* The parameters that every policy has. */
enum common_param {
    P_HOT_PERCENTILE,
    P_COLD_PERCENTILE,
    P_HOT_COUNT,
    P_COLD_COUNT,
    P_CONTEXTLESS,
    P_SUMMARY,
    P_GROWTH_LIMIT,
    P_LIMIT_MIN,
    P_LIMIT_MAX,
    P_MAX_BLOAT,
    P_HOT_THRESHOLD,
    P_COLD_THRESHOLD,
    P_PRIORITIZED,
    P_INLINE_SIZE,
    P_RECURSIVE_INLINE,
    P_USE_PREINLINER,
    P_DISABLE_INLINING,
    P_MERGE_INLINEE,
    P_TOP_DOWN,
    P_SALVAGE_STALE,
    P_ICP_MAX,
    P_ICP_RELATIVE_HOTNESS,
    P_ICP_RELATIVE_SKIP,
    P_SAMPLE_ACCURATE,
    P_ACCURATE_FOR_SYMBOLS,
    P_CLEANUP,
    P_INLINE_THRESHOLD,
    P_HINT_THRESHOLD,
    P_HOT_CALLSITE_THRESHOLD,
    P_COLD_CALLSITE_THRESHOLD,
    P_COLD_CALLEE_THRESHOLD,
    P_PGSO,
    P_GC_SECTIONS,
    P_ICACHE_KB,
    P_FS_PROFILE,
    P_MAX_CONTEXT_DEPTH,
    P_MERGE_COLD_CONTEXTS,
    P_TRIM_COLD,
    P_COLD_CONTEXT_DEPTH,
    P_COLD_CONTEXT_PERCENTILE,
    P_COLD_CONTEXT_COUNT,
    COMMON_PARAM_COUNT
};

/* The parameters from this one to that one prune the profile. */
enum { FIRST_TRIMMING_PARAM = P_MAX_CONTEXT_DEPTH, LAST_TRIMMING_PARAM = P_COLD_CONTEXT_COUNT };

enum { SUMMARY_STORED, SUMMARY_RECOMPUTE };

extern const struct param common_params[COMMON_PARAM_COUNT];

#endif
