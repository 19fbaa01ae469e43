/*
 * Directives for single calls. A call is known by a key: a hash of its callee and of the chain of calls that
 * leads to it, by names and places. So one directive speaks for every module's copy, in any plan of the
 * program.
 *
 * A veto binds the CGSCC inliner. It goes with the call when the function that holds it is inlined elsewhere,
 * unless a directive for a longer chain says otherwise. A directive for a level has a function's key, with no
 * frames.
 */
#ifndef INLINER_PLAN_DIRECTIVES_H
#define INLINER_PLAN_DIRECTIVES_H

#include "inliner/plan/plan.h"

/* A key in the making. It takes frames from the innermost outwards. */
struct call_key {
    uint64_t value;
    uint32_t frames;
};

/* A list of calls gives functions by name. */
struct call_key key_start(const char *callee);
void key_add_frame(struct call_key *key, const char *function, uint64_t location);

/* These two give the same keys for the program's own functions and calls, and are faster. */
static inline struct call_key key_of_callee(const struct graph *graph, uint32_t callee)
{
    return (struct call_key){graph->functions[callee].name_hash, 0};
}
void key_add_call(struct call_key *key, const struct graph *graph, uint32_t function, uint32_t call);

/* The name that keys have for a function: that of its body. */
const char *key_name(const struct plan *plan, uint32_t function);

/* The key of a call to `callee` at a site, with at most this many frames. NONE takes them all. */
struct call_key site_key(const struct plan *plan, uint32_t site, uint32_t callee, uint32_t frames);

/* Adds the frames of a site. */
void key_add_site(struct call_key *key, const struct plan *plan, uint32_t site, uint32_t frames);

static inline void directives_add(DirectiveArray *directives, struct call_key key, enum directive_kind kind)
{
    array_push(directives, (struct directive){key.value, kind});
}

/* Sorts an array of struct directive, and keeps the last for each key. The functions below need that. */
void directives_normalize(DirectiveArray *directives);

/* NULL if there is none. */
const struct directive *directives_find(const DirectiveArray *directives, uint64_t key);

struct directive_match {
    const struct directive *directive; /* NULL if none speaks for the call */
    uint32_t frames;                   /* that it names */
};

/* The directive with the longest chain that ends in a call to `callee` at a site. */
struct directive_match directives_match(const DirectiveArray *directives, const struct plan *plan,
                                        uint32_t site, uint32_t callee);

/* The keys on which two normalized arrays differ, in ascending order. */
Uint64Array *directives_changed(const DirectiveArray *before, const DirectiveArray *after);

/* Fills an empty array with the directives that give a policy's plan again, and normalizes them. */
void plan_list_directives(const struct plan *plan, DirectiveArray *directives);

/* The key for a function's level; with NONE, for that of all the rest. */
struct call_key level_key(const struct plan *plan, uint32_t function);

static inline enum directive_kind level_directive(enum optimize_for level)
{
    return (enum directive_kind)(DIRECTIVE_SPEED + (int)level);
}

/* Of uint32_t: a function of each name that a level is asked for, after NONE if one is for all. */
Uint32Array *plan_list_levels(const struct plan *plan);

/* Appends a directive for each of those. */
void plan_list_level_directives(const struct plan *plan, DirectiveArray *directives);

/* Takes the vetoes and levels among normalized directives into a policy's plan. */
void plan_take_directives(struct plan *plan, const DirectiveArray *directives);

/* Gives a call of a policy's plan a veto, or DIRECTIVE_LEAVE. */
void plan_veto(struct plan *plan, uint32_t site, uint32_t callee, enum directive_kind kind);

/* Vetoes what would make the code larger, in each function that has samples or is inlined by the plan. */
void plan_veto_growth(struct plan *plan);

#endif
