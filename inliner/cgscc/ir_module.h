/*
 * One module of a build as LLVM's passes see it: the functions and variables that it defines, and their uses.
 */
#ifndef INLINER_CGSCC_IR_MODULE_H
#define INLINER_CGSCC_IR_MODULE_H

#include "inliner/plan/plan.h"

/* A use of a function or a variable. */
struct edge {
    uint32_t target; /* NONE for an indirect call */
    uint32_t site;   /* NONE if it only takes the address */
};
DEFINE_ARRAY(EdgeArray, struct edge);

struct member {
    uint32_t function;
    struct span edges; /* its calls in order, and then its other uses */
};
DEFINE_ARRAY(MemberArray, struct member);

struct ir_module {
    struct plan *plan;    /* of PLAN_BUILD; it has the state of each member */
    MemberArray *members; /* in the module's order */
    EdgeArray edges;      /* as of the last ir_module_prune() */
    uint32_t *places;     /* for each function of the program: its index in `members`, or NONE */
    uint32_t *copies; /* for each definition that the linker knows: a member that is a copy of it, or NONE */
    Uint32Array pending;
    Uint32Array *listed;
};

struct ir_module *ir_module_new(struct plan *plan);
void ir_module_free(struct ir_module *module);

/* Empties the module and its plan. */
void ir_module_start(struct ir_module *module, uint32_t index, enum lto_step step);

/* Adds a function with nothing inlined into it, or a variable. False if the module has it already. */
bool ir_module_add(struct ir_module *module, uint32_t function, enum linkage linkage);

/* For a link, once all trees are there: calls to another module's copy of a member go to the member. */
void ir_module_resolve_calls(struct ir_module *module);

/* Counts the uses of every member, as they are before anything is dropped. */
void ir_module_count_uses(struct ir_module *module);

/* Drops what nothing uses, as GlobalDCE does, and lists and counts the uses of the rest. */
void ir_module_prune(struct ir_module *module);

static inline struct member *ir_member(const struct ir_module *module, uint32_t place)
{
    return &module->members->at[place];
}

static inline const struct edge *ir_edge(const struct ir_module *module, uint32_t index)
{
    return &module->edges.at[index];
}

static inline bool linkage_discardable(enum linkage linkage)
{
    return linkage != LINKAGE_EXTERNAL && linkage != LINKAGE_KEPT;
}

#endif
