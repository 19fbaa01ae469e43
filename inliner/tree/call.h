/*
 * A call as it stands in one copy of its function's body. The facts describe each call once, but the
 * constants of the place where a body is inlined decide whether the call is still there, whom it calls and
 * what inlining it would cost. Plans and trees both hold their calls in this form, and get it from the
 * functions here.
 */
#ifndef INLINER_TREE_CALL_H
#define INLINER_TREE_CALL_H

#include "callgraph/graph/graph.h"

/* Which function a callee's name means. */
enum plan_scope {
    PLAN_MODULES, /* Each module sees only its own bodies. */
    PLAN_PROGRAM, /* One copy of each function sees all the others, as an LTO build could have it. */
    PLAN_BUILD, /* Calls go to the entry that holds the body's facts, and bodies are priced as simplified. */
};

enum inliner { BY_NEITHER, BY_CGSCC, BY_POLICY };

enum lto_step { AT_COMPILE, AT_LINK };

enum site_state {
    SITE_FOLDED, /* Constant arguments, or the passes between inlinings, have removed the call from this copy.
                  */
    SITE_OPEN,
    SITE_INLINED,
};

/* They leave no padding, so that trees can be hashed and compared as bytes. */
#define CALL_COPY_FIELDS                                                                                     \
    const struct variant *variant; /* NULL if there is no body to inline */                                  \
    uint32_t call;                 /* its index in the function's facts */                                   \
    uint32_t callee;               /* NONE for an indirect call */                                           \
    uint32_t count;                /* what the sample loader wrote on it; later passes know no other */      \
    uint8_t state;                 /* an enum site_state */                                                  \
    uint8_t distribution_factor;   /* its share of a duplicated probe, in percent */                         \
    uint8_t doublings;             /* of its cost: one for each step round a cycle of other functions */     \
    bool invoke : 1, dead_end : 1; /* as in a struct step */                                                 \
    bool trivial : 1, dropped : 1; /* as in a struct call */                                                 \
    bool is_promotion : 1;         /* It is a direct call that was split off an indirect one. */             \
    bool counted : 1;              /* It has a `count`, if only one of 0. */                                 \
    bool aliased : 1;              /* It calls its callee by another name. */                                \
    bool barred : 1 /* The CGSCC inliner has found that inlining it would unroll a recursion. */

struct call_copy {
    CALL_COPY_FIELDS;
};

/* Gives a struct those fields both by their own names and, all together, as `copy`. */
#define CALL_COPY                                                                                            \
    union {                                                                                                  \
        struct call_copy copy;                                                                               \
        struct {                                                                                             \
            CALL_COPY_FIELDS;                                                                                \
        };                                                                                                   \
    }

static inline const struct function *graph_facts(const struct graph *graph, uint32_t function)
{
    return &graph->program->functions[function];
}

/* The function that a profile's name means to code in `root`, or NONE. */
uint32_t symbol_in_scope(const struct graph *graph, enum plan_scope scope, uint32_t root, uint32_t name);

/* A step of a function's facts, with the callee and the variant that it has in a scope. */
struct step step_in_scope(const struct graph *graph, enum plan_scope scope, uint32_t function,
                          const struct step *step);

static inline struct call_copy call_folded(uint32_t call)
{
    return (struct call_copy){.call = call, .callee = NONE, .state = SITE_FOLDED};
}

/* The open call for a step of `function`, in a copy that is inlined at `above`, or with NULL in its own body.
 */
struct call_copy call_open(const struct graph *graph, enum plan_scope scope, uint32_t function,
                           const struct step *step, const struct call_copy *above);

/* The direct call that promoting an indirect one splits off. */
struct call_copy call_promoted(const struct graph *graph, const struct call_copy *indirect, uint32_t target);

/* Makes an open call go to another module's copy of its callee, whose body differs. */
static inline void call_redirect(const struct graph *graph, struct call_copy *call, uint32_t callee)
{
    call->callee = callee;
    call->variant = call->variant ? graph_facts(graph, callee)->variants : NULL;
}

/*
 * The result of an inlined call may be a constant, which changes the variant of the calls that it is passed
 * to. This lists those dependencies in one variant of a function, or with NULL in its own body.
 */
static inline struct feed_list call_feeds(const struct function *function, const struct variant *variant)
{
    return !variant || variant->whole ? function->feeds : variant->feeds;
}

/* The variant of a feed's call while the feeder is inlined, or while it is not. */
const struct variant *call_fed_variant(const struct graph *graph, enum plan_scope scope, uint32_t function,
                                       const struct variant *variant, const struct feed *feed, bool inlined);

/* The IR instructions that inlining a variant at a call adds. A simplified body holds its trivial calls
 * already. */
static inline int64_t call_growth(const struct graph *graph, enum plan_scope scope,
                                  const struct call_copy *call, const struct variant *variant)
{
    if (scope != PLAN_BUILD)
        return variant->growth;
    return call->trivial
               ? 0
               : ((int64_t)graph_facts(graph, call->callee)->simplified_size * variant->share / 100) -
                     CALL_AND_RETURN;
}

/* The IR instructions that promoting a call adds. */
static inline int64_t promotion_growth(const struct call *call, bool invoke)
{
    return (invoke ? 4 : 5) + call->result_used;
}

/* Where a flow of the profile goes in one body. At most one of the two is not NONE. */
struct flow_target {
    uint32_t call;
    uint32_t scope; /* the code that it enters, if the IR had that inlined already */
};

/* `scope` is the code in which the flow's context runs, or NONE for the function itself. */
static inline struct flow_target flow_target(const struct graph *graph, uint32_t function, uint32_t scope,
                                             const struct flow *flow)
{
    if (function == flow->home && scope == NONE)
        return (struct flow_target){flow->home_call, NONE};
    const struct anchor *anchor = graph_anchor(graph, function, scope, flow);
    if (anchor && anchor->kind == ANCHOR_SCOPE)
        return (struct flow_target){NONE, anchor->index};
    return (struct flow_target){anchor ? anchor->index : NONE, NONE};
}

/* Whether a flow passes a call that is at its place: the call is still there, and does not go elsewhere. */
static inline bool flow_passes(const struct graph *graph, const struct flow *flow,
                               const struct call_copy *call)
{
    if (call->is_promotion)
        return flow->name != NONE && graph->functions[call->callee].own_name == flow->name;
    return call->state != SITE_FOLDED && (flow->name == NONE || call->callee == NONE ||
                                          graph->functions[call->callee].callee_name == flow->name);
}

#endif
