/*
 * Directives, which force or veto single calls or set a function's level. A call is identified by a key: a
 * hash of its callee's name and of the names and locations of the calls that lead to it. So one directive
 * applies to every module's copy of the call, in any plan of the program.
 *
 * A veto forbids the CGSCC inliner to inline a call. It still applies when the function that holds the call
 * is inlined elsewhere, unless a directive for a longer chain overrides it. A directive for a level has the
 * key of a function, with no frames.
 */
#ifndef INLINER_PLAN_DIRECTIVES_H
#define INLINER_PLAN_DIRECTIVES_H

#include "inliner/plan/plan.h"

/* A key that is being built. Frames are added from the innermost outwards. */
struct call_key {
    uint64_t value;
    uint32_t frames;
};

/* Starts a key from a callee's name, as a list of calls gives it. */
struct call_key key_start(const char *callee);
/* Adds a frame by its function's name and its location. */
void key_add_frame(struct call_key *key, const char *function, uint64_t location);

/* Starts a key from a function's index. It gives the same key as key_start(), but faster. */
static inline struct call_key key_of_callee(const struct graph *graph, uint32_t callee)
{
    return (struct call_key){graph->functions[callee].name_hash, 0};
}

/* Adds a frame for a call of a function, by index. It gives the same key as key_add_frame(), but faster. */
void key_add_call(struct call_key *key, const struct graph *graph, uint32_t function, uint32_t call);

/* Returns the name that keys use for a function. For an alias, that is the name of its body. */
const char *key_name(const struct plan *plan, uint32_t function);

/* The key of a call to `callee` at a site, with at most this many frames. NONE takes them all. */
struct call_key site_key(const struct plan *plan, uint32_t site, uint32_t callee, uint32_t frames);

/* Adds the frames of a site. */
void key_add_site(struct call_key *key, const struct plan *plan, uint32_t site, uint32_t frames);

static inline void directives_add(DirectiveArray *directives, struct call_key key, enum directive_kind kind)
{
    array_push(directives, (struct directive){key.value, kind});
}

/* Sorts directives by key, and keeps only the last one for each key. The functions below require this. */
void directives_normalize(DirectiveArray *directives);

/* NULL if there is none. */
const struct directive *directives_find(const DirectiveArray *directives, uint64_t key);

struct directive_match {
    const struct directive *directive; /* NULL if no directive applies to the call */
    uint32_t frames;                   /* the number of frames in its chain */
};

/* The directive with the longest chain that ends in a call to `callee` at a site. */
struct directive_match directives_match(const DirectiveArray *directives, const struct plan *plan,
                                        uint32_t site, uint32_t callee);

/* The keys on which two normalized arrays differ, in ascending order. */
Uint64Array *directives_changed(const DirectiveArray *before, const DirectiveArray *after);

/* Fills an empty array with the normalized directives that reproduce a policy's plan. */
void plan_list_directives(const struct plan *plan, DirectiveArray *directives);

/* Returns the key for a function's level. NONE gives the key for the level of all other functions. */
struct call_key level_key(const struct plan *plan, uint32_t function);

static inline enum directive_kind level_directive(enum optimize_for level)
{
    return (enum directive_kind)(DIRECTIVE_SPEED + (int)level);
}

/*
 * Lists one function of each name that has been given a level. The list starts with NONE if a level has been
 * given for all other functions.
 */
Uint32Array *plan_list_levels(const struct plan *plan);

/* Appends a directive for each entry of plan_list_levels(). */
void plan_list_level_directives(const struct plan *plan, DirectiveArray *directives);

/* Copies the vetoes and levels from normalized directives into a policy's plan. */
void plan_take_directives(struct plan *plan, const DirectiveArray *directives);

/* Gives a call of a policy's plan a veto, or DIRECTIVE_LEAVE. */
void plan_veto(struct plan *plan, uint32_t site, uint32_t callee, enum directive_kind kind);

/* Vetoes what would make the code larger, in each function that has samples or is inlined by the plan. */
void plan_veto_growth(struct plan *plan);

#endif
