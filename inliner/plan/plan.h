/*
 * The plan: what a policy has inlined into each function, with the resulting sizes and counts. A policy
 * changes it through a few operations, and the plan keeps the sizes and counts right whatever their order.
 *
 * Each function is the root of a tree of instances, which are copies of function bodies. An instance has one
 * site for each call of its function. Inlining at a site attaches a new instance there.
 *
 * Each context of the profile is owned by one instance. To find it, follow the context's frames from the
 * outermost: descend where the call is inlined, and start again at the callee's root where it is not. A
 * site's weight is the sum of the calls that the contexts of its instance make there.
 *
 * The rest of the build works on immutable trees (tree/tree.h). Some of those are expanded into a plan of
 * scope PLAN_BUILD, which has no contexts. That serves the sample loader at an LTO link, and code that reads
 * a finished run call by call.
 */
#ifndef INLINER_PLAN_PLAN_H
#define INLINER_PLAN_PLAN_H

#include "inliner/tree/tree.h"
#include "inliner/validity.h"

struct site {
    double weight; /* calls made here, in samples */
    CALL_COPY;
    uint32_t instance;
    uint32_t inlined;  /* the instance that is inlined here */
    uint32_t promoted; /* the next of the direct calls that were split off an indirect one */
    uint32_t flows;    /* the head of the list of flows through this site */
    uint32_t decision; /* the latest decision about it */
    uint32_t targets;  /* for an indirect call: its value profile, or NONE */
};
DEFINE_ARRAY(SiteArray, struct site);

/* In a policy's plan, instance f is the root of function f. */
struct instance {
    uint32_t root, function; /* the function that holds it, and the one that it is a copy of */
    uint32_t site;           /* where it is inlined; NONE for a root */
    uint32_t first_site, call_count;
    uint32_t depth;
    uint32_t first_depth; /* its depth when it was first inlined, before it was copied here */
    uint32_t context;     /* while the sample loader works on its function: the tracker's node, or NONE */
    uint8_t inliner;      /* an enum inliner: the one that inlined it */
    uint8_t step;         /* an enum lto_step */
    uint8_t reason;       /* an enum reason: why it was inlined */
    bool copied;          /* It was copied along with a callee that had already inlined it. */
    /* In a build: it is at or under a dissolved call (see tree.h), so its counts are never read. */
    bool dissolved : 1;
    bool closed : 1; /* It is dissolved, and has been given no sites: see plan_thaw(). */
};
DEFINE_ARRAY(InstanceArray, struct instance);

struct plan_function {
    int64_t size;
    uint64_t stack_bytes;
    double entries;       /* calls that still enter the out-of-line body, in samples */
    uint32_t uses;        /* in its module's IR, dead functions included, as LLVM counts them */
    uint32_t callers;     /* open sites that call it, in the live functions of all modules */
    uint32_t self_calls;  /* its open sites that call the function itself */
    uint32_t changes;     /* inlinings and promotions in it */
    uint32_t instance;    /* its root; NONE if the module of a build lacks its body */
    uint32_t alias;       /* the other name that the present module has imported it under, or NONE */
    uint64_t entry_count; /* as the sample loader wrote it, if it is `profiled` */
    uint64_t digest;      /* a hash of its tree and annotations, from the sample loader's traces; or 0 */
    uint8_t linkage;      /* an enum linkage; an LTO link changes it */
    bool profiled;
    bool live;
};

/* A callee that the sample loader asks ThinLTO to import for a function. */
struct import_request {
    uint32_t function, name;
};
DEFINE_ARRAY(ImportRequestArray, struct import_request);

/* What is to become of one call: see directives.h. */
enum directive_kind {
    DIRECTIVE_LEAVE, /* LLVM decides. */
    DIRECTIVE_VETO_COMPILE = 1 << AT_COMPILE,
    DIRECTIVE_VETO_LINK = 1 << AT_LINK,
    DIRECTIVE_VETO = DIRECTIVE_VETO_COMPILE | DIRECTIVE_VETO_LINK,
    DIRECTIVE_FORCE = 4,
    /* These are for a function, and in the order of enum optimize_for. */
    DIRECTIVE_SPEED,
    DIRECTIVE_SIZE,
    DIRECTIVE_MINSIZE,
};

struct directive {
    uint64_t key;
    enum directive_kind kind;
};
DEFINE_ARRAY(DirectiveArray, struct directive);

#define NO_FIGURE INT64_MIN

struct decision {
    uint32_t site, callee;
    uint32_t caller, module; /* the function that holds it, and where */
    uint64_t count;
    int64_t cost, threshold; /* each may be NO_FIGURE */
    int64_t size, limit;     /* of the function at that moment; the limit may be NO_FIGURE */
    const char *cause;       /* more than the reason says, in LLVM's words; may be NULL */
    enum reason reason;
    uint8_t inliner; /* an enum inliner */
    uint8_t step;    /* an enum lto_step */
    bool inlined;
    bool exposed;     /* The call came into the function with another that the CGSCC inliner inlined. */
    uint32_t earlier; /* its site's decision before it, or NONE */
};
DEFINE_ARRAY(DecisionArray, struct decision);

/* The copy of a body that a context runs in. */
struct owner {
    uint32_t instance;
    uint32_t scope; /* within it, if the IR had the body inlined already; else NONE */
};

/* The site that a flow passes, and its neighbours in that site's list. */
struct flow_link {
    uint32_t site, next, previous;
};

/* What the sample loader has made of one function at a link. */
struct loaded_function {
    struct ir_body body;
    uint64_t entry_count;
    uint64_t sites, instances; /* that it took from the module's budget */
    uint32_t inlined, promoted;
};

/*
 * Callbacks by which the sample loader says which function it is about to change, and when it has finished. A
 * build's plan needs them because it holds only one function at a time.
 */
struct plan_host {
    void (*open)(void *data, uint32_t function);
    struct loaded_function (*close)(void *data, uint32_t function);
    /* Stands for both, with what `close` gave in an earlier run. */
    void (*restore)(void *data, uint32_t function, const struct loaded_function *loaded);
    void *data;
    struct tree_store *store; /* of the bodies */
};

struct plan {
    const struct graph *graph;
    struct rules rules;
    enum plan_scope scope;
    enum lto_step step;
    /* The module that a build is working on; NONE for the joined module of a full LTO link. */
    uint32_t module;
    /* The order in which the loader visits functions; NULL to go module by module. */
    const Uint32Array *order;

    /* Inlining and promoting may move these two arrays. */
    struct site *sites;
    struct instance *instances;
    uint32_t site_count, instance_count;
    struct plan_function *functions;
    struct owner *owners;     /* for each context */
    struct flow_link *links;  /* for each flow */
    DecisionArray *decisions; /* in order */

    DirectiveArray *vetoes; /* for the CGSCC inliner: see directives.h */
    uint8_t *levels; /* an enum optimize_for for each name, then one for all other functions: see levels.h */

    ValueProfileArray *value_profiles;
    ImportRequestArray *import_requests;
    bool annotated; /* The sample loader has written its counts, and nothing has changed since. */

    int64_t size, initial_size;  /* IR instructions in live functions */
    double calls, calls_removed; /* in samples: before any inlining, and at the inlined sites */
    double calls_outside;        /* the part of `calls` that is made by functions without facts */
    bool overflowed;             /* It reached plan_site_limit(), so it is incomplete and must not be used. */
    bool muted;                  /* It records no decisions. */
    struct validity validity;    /* the thresholds for which LLVM's sample loader would make this same plan */
    const struct plan_host *host; /* NULL for a policy's plan */
    /* For each name of the profile, whether the loader will work on a function of that name. May be NULL. */
    const bool *loaded_names;

    void *loader_memory; /* kept from run to run, and freed with the plan */
    GDestroyNotify free_loader_memory;
    struct plan_work *work; /* private: see parts.h */
};

/* The most sites that a plan may have. It grows with the program, and stops only inlining that runs away. */
uint32_t plan_site_limit(const struct graph *graph);

/* Makes a plan in which nothing is inlined. */
struct plan *plan_new(const struct graph *graph, enum plan_scope scope);
/* Copies a plan in which nothing is inlined. That is far faster than plan_new(). */
struct plan *plan_clone(const struct plan *blank);
/* Makes an existing plan a copy of `blank` again. */
void plan_reset(struct plan *plan, const struct plan *blank);
/* Empties a build's plan of its trees and decisions. */
void plan_clear(struct plan *plan);
/* A plan of PLAN_BUILD that can inline. Its copies come from `store` and are charged to `budget`; both
 * outlive it. */
struct plan *plan_new_for_module(struct tree_store *store, struct size_budget *budget);
void plan_free(struct plan *plan);

static inline uint32_t plan_root(const struct plan *plan, uint32_t site)
{
    return plan->instances[plan->sites[site].instance].root;
}

/* 1 for a call that the function was written with. */
static inline uint32_t plan_depth(const struct plan *plan, uint32_t site)
{
    return plan->instances[plan->sites[site].instance].depth + 1;
}

/* Returns the site at which this site's instance is inlined, or NONE if that is a root. */
static inline uint32_t plan_site_above(const struct plan *plan, uint32_t site)
{
    return plan->instances[plan->sites[site].instance].site;
}

/* The call at which an instance is inlined; NULL for a root. */
static inline const struct call_copy *plan_call_above(const struct plan *plan, uint32_t instance)
{
    return plan->instances[instance].site == NONE ? NULL : &plan->sites[plan->instances[instance].site].copy;
}

static inline const struct function *plan_facts(const struct plan *plan, uint32_t function)
{
    return &plan->graph->program->functions[function];
}

static inline const struct call *plan_call(const struct plan *plan, uint32_t site)
{
    return &plan_facts(plan, plan->instances[plan->sites[site].instance].function)
                ->calls[plan->sites[site].call];
}

/* Returns the function that a name in the profile refers to, as seen from `root`; or NONE. */
static inline uint32_t plan_symbol(const struct plan *plan, uint32_t root, uint32_t name)
{
    return symbol_in_scope(plan->graph, plan->scope, root, name);
}

/* A step of a function's facts, with the callee and the variant that it has in this plan. */
static inline struct step plan_step(const struct plan *plan, uint32_t function, const struct step *step)
{
    return step_in_scope(plan->graph, plan->scope, function, step);
}

/* --- Walking --- */

/* The flows that pass a `struct site *`. */
#define FOR_EACH_FLOW(f, plan, site)                                                                         \
    for (uint32_t f = (site)->flows; (f) != NONE; (f) = (plan)->links[f].next)

/* The direct calls that were split off an indirect one. */
#define FOR_EACH_PROMOTION(s, plan, site)                                                                    \
    for (uint32_t s = (site)->promoted; (s) != NONE; (s) = (plan)->sites[s].promoted)

/* Every inlined instance, parents before children. */
#define FOR_EACH_INLINED(i, plan)                                                                            \
    for (uint32_t i = (plan)->graph->program->function_count; (i) < (plan)->instance_count; (i)++)

/* An instance's site for a call, or the one that was split off it for this callee. */
uint32_t plan_site_in(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee);

bool plan_promoted_to(const struct plan *plan, uint32_t site, uint32_t callee);

/* The part of a site's weight that is borrowed, and so belongs to no flow: see counts.c. */
double plan_borrowed(const struct plan *plan, uint32_t site);

/* One target of an indirect call, and the calls that go to it. */
struct call_target {
    uint32_t name; /* in the profile */
    double weight;
};
DEFINE_ARRAY(CallTargetArray, struct call_target);

/* Lists an indirect call's targets that have not been promoted, heaviest first. */
CallTargetArray *plan_targets(const struct plan *plan, uint32_t site);
/* Merges the targets that have the same name, and sorts them heaviest first. */
void call_targets_merge(CallTargetArray *targets);

/* --- Listing candidates --- */

struct open_site {
    uint32_t site;
    bool starts_block; /* Whether a basic block begins between it and the one before. */
};
DEFINE_ARRAY(OpenSiteArray, struct open_site);

/*
 * Appends the open sites under an instance, in instruction order. Returns whether a basic block begins after
 * the last.
 */
bool plan_open_sites(struct plan *plan, uint32_t instance, OpenSiteArray *out);
/*
 * Appends the open sites that have replaced a site through inlining and promotion, in instruction order.
 * Returns whether a basic block begins after the last.
 */
bool plan_expand_site(struct plan *plan, uint32_t site, OpenSiteArray *out);

/*
 * Appends the open sites under an instance, in the order of the calls. It is faster than plan_open_sites(),
 * because it ignores basic blocks.
 */
void plan_list_sites(struct plan *plan, uint32_t instance, Uint32Array *out);

/* Appends an instance and all that are inlined under it, parents before children. */
void plan_list_instances(const struct plan *plan, uint32_t instance, Uint32Array *out);

/* Whether the sample loader would work on this function, so that a real build can follow a plan for it. */
bool plan_can_change(const struct plan *plan, uint32_t function);

/* Whether a function's tree can go into a profile: of the copies that share a name, only one can. */
bool plan_owns_profile(const struct plan *plan, uint32_t function);

/* --- Evaluating --- */

enum body {
    BODY_ORIGINAL, /* the callee as it was written */
    BODY_CURRENT,  /* with all that has been inlined into it so far, as LLVM takes it */
};

struct price {
    enum verdict verdict;
    enum reason reason; /* for VERDICT_NEVER */
    const char *cause;  /* more detail for VERDICT_NEVER; may be NULL */
    int64_t cost;       /* with the bonus, if `last_call` */
    int64_t growth;
    bool last_call;
};

/*
 * Checks whether a direct call may be inlined, ignoring its cost. If so, the verdict is that of the callee's
 * variant.
 */
struct price plan_legality(const struct plan *plan, uint32_t site);

/* The surroundings of a call that decide whether inlining it is legal. */
struct call_context {
    const struct graph *graph;
    uint32_t caller;
    bool simplified; /* Judge the callee's simplified body, as a build does. */
    bool has_body;   /* The callee's body is in the caller's module. */
    bool imports;    /* ThinLTO could have imported a missing body. */
};

/* As plan_legality(), for a call in any tree. */
struct price call_legality(const struct call_context *context, const struct call_copy *call);

/* A callee with a larger stack frame is not inlined into a recursive function (InlineCost.cpp, LLVM 19). */
enum { RECURSIVE_STACK_BYTES = 1024 };

/*
 * Returns the function that a decision reports as the callee of a call in `function`. For an imported alias
 * that is the alias itself, because ThinLTO imports it as a separate function.
 */
uint32_t call_callee_name(const struct graph *graph, uint32_t function, const struct call_copy *call,
                          bool imported);

struct price plan_price(struct plan *plan, uint32_t site, enum body body);

/* Whether an indirect call may be made direct for a target. If not, says why. */
bool plan_can_promote(const struct plan *plan, uint32_t site, uint32_t target, enum reason *reason);

/* Whether the target has a body here, and a type that the call can be cast to. */
bool plan_target_fits(const struct plan *plan, uint32_t site, uint32_t target);

/* Whether `size` exceeds the program's initial size by more than `percent`. */
bool plan_grows_past(const struct plan *plan, int64_t size, double percent);

/* Whether the program, grown by so many more instructions, would pass max-bloat. */
bool plan_over_budget(const struct plan *plan, int64_t growth);

/* --- Changing --- */

struct checkpoint {
    uint32_t history, decisions, replaced, vetoes, levels;
};

/* Inlines an open site that has a variant, and gives the new instance; NONE once the plan has overflowed. */
uint32_t plan_inline(struct plan *plan, uint32_t site, enum body body);

/* Gives the calls the counts that the sample loader would write, if it had followed this plan. */
void plan_annotate(struct plan *plan);
/* Keeps the hottest of an indirect call's targets, which are sorted, and makes `total` its count. */
void plan_set_targets(struct plan *plan, uint32_t site, const CallTargetArray *targets, double total);

/* Splits a direct call off an indirect one, and gives its site. */
uint32_t plan_promote(struct plan *plan, uint32_t site, uint32_t target);

/* Makes a decision for a site, with its callee, count and function size, but no cost, threshold or limit. */
struct decision plan_decision(const struct plan *plan, uint32_t site, enum reason reason);
void plan_record(struct plan *plan, struct decision decision);
/* Gives each decision its site's present count, since inlining a caller later takes counts away. */
void plan_update_decision_counts(struct plan *plan);

/*
 * Carries out a decision and records it. If its reason is one to inline, the call is inlined, after a
 * promotion if it is indirect. That is undone if the program then exceeds max-bloat. Returns the new
 * instance, or NONE.
 */
uint32_t plan_take(struct plan *plan, struct decision decision, enum body body);

/* Marks the plan's present state, for plan_rollback(). */
struct checkpoint plan_checkpoint(const struct plan *plan);
/* Undoes all changes since the checkpoint. It takes about as long as making them did. */
void plan_rollback(struct plan *plan, struct checkpoint checkpoint);
bool plan_changed_since(const struct plan *plan, struct checkpoint checkpoint);

/* Repeats a plan's changes in an empty plan of the same program, which may have a different profile. */
void plan_repeat(const struct plan *from, struct plan *to);

#endif
