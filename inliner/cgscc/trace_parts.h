/* What the files of the CGSCC inliner's traces share. */
#ifndef INLINER_CGSCC_TRACE_PARTS_H
#define INLINER_CGSCC_TRACE_PARTS_H

#include "inliner/cgscc/trace.h"

/* What a visit read of one function, and did to it. */
struct access {
    uint64_t key;   /* what trace_key_of_reading() gave */
    uint64_t taken; /* from its entry count, which must have been at least that */
    uint32_t function;
    int32_t least_uses, most_uses; /* that it may have begun with */
    int32_t added_uses;
    uint8_t reading; /* an enum reading */
    bool drained;    /* A call's count was more than was left of its entry count. */
    bool deleted;
};
DEFINE_ARRAY(AccessArray, struct access);

/* Whether a function was hot or cold, once so much had been taken from its entry count. */
struct heat {
    uint64_t taken;
    uint32_t function;
    bool hot, cold;
};
DEFINE_ARRAY(HeatArray, struct heat);

/* The elements of its arrays follow it in the store. */
struct trace {
    uint64_t key;         /* from key_of_visit() */
    uint64_t callers_key; /* 0 if it did not read them */
    uint64_t vetoes_key;
    struct valid_range hot_count, cold_count;
    struct trace *older; /* with the same cache key */
    struct trace *next;  /* that the function's following visit had last time, or NULL */
    AccessArray accesses;
    UsedThresholdArray thresholds;
    HeatArray heats;
    Uint64Array sought; /* among the vetoes */

    struct sized_body body;
    const struct progress *progress;
    uint64_t counted_entries;
    uint64_t sites, instances; /* that it took from the module's budget */
    uint32_t inlined;
    bool simplified, waits;
    bool inlined_in_cycle;
};

struct tracer {
    uint64_t module_key; /* of the options that every visit reads */

    /* The rest is for the visit that is being recorded. */
    bool recording;
    bool read_callers;
    AccessArray accesses;
    Uint32Array first_uses; /* beside `accesses` */
    uint32_t *access_of;    /* for each function: its index in `accesses`, plus one */
    HeatArray heats;
    struct dependencies dependencies; /* The module has these in place of its own, */
    struct dependencies *of_module;   /* which are here. */
};

/* --- trace_replay.c --- */

/* `place` is a member, or NONE for a function that the module lacks. */
uint64_t trace_key_of_reading(const struct cgscc *cgscc, uint32_t place, enum reading reading);
uint64_t trace_key_of_callers(const struct cgscc *cgscc, uint32_t member);
uint64_t trace_key_of_vetoes(const struct ir_module *module, const uint64_t *sought, uint32_t count);

/* Makes the module's object depend on all that the visit did. */
void trace_add_dependencies(const struct ir_module *module, const struct trace *trace);

/* --- trace_record.c --- */

/* Makes a visit, and gives its trace, which has no key or links yet. */
struct trace *trace_record(struct cgscc *cgscc, struct visit visit);

#endif
