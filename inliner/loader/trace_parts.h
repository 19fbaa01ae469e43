/* What the files of the sample loader's traces share. */
#ifndef INLINER_LOADER_TRACE_PARTS_H
#define INLINER_LOADER_TRACE_PARTS_H

#include "inliner/loader/loader.h"
#include "inliner/loader/traces.h"
#include "inliner/loader/tracker_log.h"

enum action_kind { ACTION_READ, ACTION_INLINE, ACTION_PROMOTE };

struct action {
    uint64_t key;      /* of the function that is read, as it was then */
    uint32_t function; /* that is read, or promoted to */
    uint32_t site;     /* that is inlined or promoted */
    uint8_t kind;      /* an enum action_kind */
    uint8_t distribution_factor;
};
DEFINE_ARRAY(ActionArray, struct action);

/* What the loader has written on a site. It has no padding, so that it can be hashed. */
struct site_counts {
    uint32_t site, count;
    uint32_t targets; /* in the trace's `value_profiles`, or NONE */
    uint16_t counted, distribution_factor;
};
DEFINE_ARRAY(SiteCountsArray, struct site_counts);

struct use_change {
    uint32_t function;
    int32_t change;
};
DEFINE_ARRAY(UseChangeArray, struct use_change);

/* In a trace that is in the cache, the arrays' elements are in the store, and never change. */
struct loader_trace {
    const struct loader_trace *older; /* with the same cache key */
    struct validity validity;
    struct tracker_log contexts;
    ActionArray actions;
    uint32_t function;

    /* For the compile step. */
    SiteCountsArray counts;
    ValueProfileArray value_profiles;
    ImportRequestArray requests;
    uint64_t entry_count, digest;

    /* For a link. */
    UseChangeArray uses;
    Uint32Array closed_names;
    struct loaded_function loaded;
};
DEFINE_ARRAY(LoaderTracePointerArray, const struct loader_trace *);

/* The last run of one module's compile step. */
struct module_run {
    uint64_t rules_key; /* 0 if some function has no trace */
    struct validity validity;
    LoaderTracePointerArray traces;
};

/* The lengths of the plan's arrays. */
struct plan_ends {
    uint32_t sites, instances, value_profiles, requests;
};

struct loader_traces {
    struct tree_store *store;            /* the host's, or else their own */
    size_t most_bytes;                   /* of their own store; 0 until a run shows what one takes */
    struct module_run *modules, *module; /* all, and the present one; NULL for a link */
    uint64_t rules_key;

    /* The rest is for the function that is under way. */
    struct cache_key key;
    struct loader_trace recorded;
    struct plan_ends started;      /* as the function was started */
    struct validity plan_validity; /* The plan has the function's own in its place. */
};

/* Each step has a way to record a trace's effects, and to repeat them. A repeat that fails changes nothing.
 */

/* compile_traces.c */
uint64_t compile_callee_key(const struct plan *plan, uint32_t function);
void compile_record(const struct loader *loader, struct loader_trace *trace);
bool compile_repeat(struct plan *plan, const struct loader_trace *trace);

/* link_traces.c */
uint64_t link_body_key(const struct plan *plan, uint32_t function);
void link_record(const struct loader *loader, struct loader_trace *trace);
bool link_repeat(struct plan *plan, const struct loader_trace *trace);

#endif
