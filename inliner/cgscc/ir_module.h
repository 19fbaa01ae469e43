/* One module of a build as LLVM's passes see it: the functions and variables that it defines, and their uses.
 */
#ifndef INLINER_CGSCC_IR_MODULE_H
#define INLINER_CGSCC_IR_MODULE_H

#include "inliner/cgscc/dependencies.h"
#include "inliner/key_filter.h"
#include "inliner/plan/decision_log.h"
#include "inliner/plan/directives.h"
#include "inliner/tree/listing.h"

#define SIZED_BODY_FIELDS                                                                                    \
    struct ir_body body;           /* A variable has no tree. */                                             \
    const struct listing *listing; /* of that tree */                                                        \
    int64_t size;                  /* in IR instructions */                                                  \
    uint64_t stack_bytes;                                                                                    \
    uint32_t self_calls; /* open calls in it to itself */                                                    \
    uint32_t edge_count  /* of the listing */

/* A body with all that follows from it. */
struct sized_body {
    SIZED_BODY_FIELDS;
};

/* A function or a variable that the module defines. */
struct member {
    union {
        struct sized_body sized;
        struct {
            SIZED_BODY_FIELDS;
        };
    };
    uint64_t entry_count; /* as the sample loader wrote it, if it is `profiled` */
    uint32_t function;
    uint32_t alias;    /* the other name that ThinLTO has imported it under, or NONE */
    uint32_t flags;    /* those of its facts, at the level that it is compiled for */
    uint32_t uses;     /* in the module, as LLVM counts them */
    float frame_floor; /* from stack_floors(), or 0 */
    struct span edges; /* those of its listing, to the module's own copies */
    uint8_t linkage;   /* an enum linkage; an LTO link changes it */
    bool profiled;
    bool removed; /* Nothing used it, so it has left the module. */
};
DEFINE_ARRAY(MemberArray, struct member);

/* One serves many modules in turn, on one thread. */
struct ir_module {
    const struct graph *graph;
    struct tree_store *store;
    struct rules rules;
    uint32_t index; /* in the program; NONE for the one module of a full LTO link */
    enum lto_step step;
    const DirectiveArray *vetoes; /* normalized */
    const struct key_filter *veto_filter;

    MemberArray members; /* in the module's order */
    EdgeArray edges;     /* as of the last count of uses */
    uint32_t *places;    /* for each function of the program: its index in `members`, or NONE */
    uint32_t *copies; /* for each definition that the linker knows: a member that is a copy of it, or NONE */

    struct dependencies *dependencies; /* The passes add to these two, which the caller sets. */
    struct decision_log *log;
    struct size_budget budget;

    struct plan *plan; /* see module_plan.h */
    bool plan_started;
    bool *loaded_names;    /* for that plan: all false, except while the sample loader runs */
    uint32_t *latest_uses; /* for each function: where object_take() last listed it; may be stale */
    Uint32Array pending;
};

/* It takes the store over. */
struct ir_module *ir_module_new(struct tree_store *store);
void ir_module_free(struct ir_module *module);

/* Empties the module. */
void ir_module_start(struct ir_module *module, uint32_t index, enum lto_step step);

/* Adds a member with no body. The pointer lasts until the next is added. NULL if the module has it already.
 */
struct member *ir_module_add(struct ir_module *module, uint32_t function, enum linkage linkage);

/* Also sets all that follows from the body. `listing` is that of its tree, or NULL to look it up. */
void ir_module_set_body(struct ir_module *module, struct member *member, struct ir_body body,
                        const struct listing *listing);

/* For a link, once all bodies are there: calls to another module's copy of a member go to the member. */
void ir_module_resolve_calls(struct ir_module *module);

/* Counts the uses of every member, as they are before anything is dropped. */
void ir_module_count_uses(struct ir_module *module);

/* Drops what nothing uses, as GlobalDCE does, and lists and counts the uses of the rest. */
void ir_module_prune(struct ir_module *module);

/* NULL if the module does not define the function. It takes NONE too. */
static inline struct member *ir_member(const struct ir_module *module, uint32_t function)
{
    return function == NONE || module->places[function] == NONE
               ? NULL
               : &module->members.at[module->places[function]];
}

/* The directive for a key among the module's vetoes, or NULL. */
static inline const struct directive *ir_module_veto(const struct ir_module *module, uint64_t key)
{
    return key_filter_may_have(module->veto_filter, key) ? directives_find(module->vetoes, key) : NULL;
}

/* Each `struct member *` that has not been removed, in the module's order. */
#define FOR_EACH_IR_MEMBER(member_name, module)                                                              \
    for (struct member * (member_name) = (module)->members.at;                                               \
         (member_name) < (module)->members.at + (module)->members.len; (member_name)++)                      \
        if (!(member_name)->removed)

static inline bool ir_module_overflowed(const struct ir_module *module)
{
    return size_budget_spent(&module->budget) > module->budget.limit;
}

static inline bool linkage_discardable(enum linkage linkage)
{
    return linkage != LINKAGE_EXTERNAL && linkage != LINKAGE_KEPT;
}

#endif
