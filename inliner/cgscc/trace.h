/*
 * The cache of the CGSCC inliner's visits, so that a run redoes only the functions that a change reaches.
 *
 * A visit (visit.c) changes one function, from what it reads of the setting and of some other functions. Its
 * trace lists those reads, with the changes that it made. If every read has the same answer in a later run,
 * or in another module, the changes are copied from the trace. A visit that must be redone but gives the same
 * body leaves its callers' traces valid. Build systems call these constructive traces, with early cutoff.
 *
 * So a visit must read and change other members only after telling the functions here. A trace compares keys:
 * a member's `code_key` is a hash of all that the cost of a call to it depends on, and its `counts_key` adds
 * what a copy of it takes along. Its uses and entry count change all through a pass, so a trace keeps only
 * the outcomes of comparisons with those.
 */
#ifndef INLINER_CGSCC_TRACE_H
#define INLINER_CGSCC_TRACE_H

#include "inliner/cgscc/parts.h"

struct tracer *tracer_new(void);
void tracer_free(struct tracer *tracer);

/* Comes before the first visit of a pass, once the members' states are set. */
void traces_start(struct cgscc *cgscc);

/* Comes after any change to a member's body or state from outside a visit. */
void trace_rekey(const struct cgscc *cgscc, uint32_t member);

/* Starts to fetch from memory what a member's next visit is likely to need. */
void trace_prefetch(const struct cgscc *cgscc, uint32_t member);

/* Gives what cgscc_make_visit() would, from a trace if one is valid. */
bool trace_visit(struct cgscc *cgscc, struct visit visit);

/* --- For a visit to read with --- */

/* Each includes those before it. */
enum reading {
    READ_PRESENCE, /* whether the module has its body; this also allows a change to its uses */
    READ_CODE,     /* what its `code_key` covers; this also allows its deletion */
    READ_COUNTS,
};

/* The member that has a function's body, or NULL. It takes NONE too. */
struct member *trace_read(const struct cgscc *cgscc, uint32_t function, enum reading reading);

/* Whether a member has exactly so many uses. */
bool trace_has_uses(const struct cgscc *cgscc, uint32_t member, uint32_t uses);

/* Sets `callee_hot` and `callee_cold` from a member's entry count. */
void trace_read_heat(const struct cgscc *cgscc, uint32_t member, union call_traits *traits);

/* Takes a call's count from a member's entry count, or as much as is left. Gives what it took. */
uint64_t trace_take_entries(const struct cgscc *cgscc, uint32_t member, uint64_t count);

/* Allows the visit to read the functions that had calls to its own when the pass began. */
void trace_read_callers(const struct cgscc *cgscc);

/* As ir_module_veto(). */
const struct directive *trace_find_veto(const struct cgscc *cgscc, uint64_t key);

#endif
