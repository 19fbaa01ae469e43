/*
 * The plan: what a policy has inlined into each function, and what follows from that. A policy changes it
 * through a few operations, and the plan keeps the sizes and counts right whatever their order.
 *
 * Each function is the root of a tree of instances, which are copies of function bodies. An instance has one
 * site for each call of its function. Inlining at a site hangs a new instance there.
 *
 * Each context of the profile is owned by one instance: follow its frames from the outermost, going down
 * while the call is inlined, and starting again at the callee's root where it is not. A site's weight is the
 * sum of the calls that the contexts of its instance make there.
 *
 * The rest of the build works on immutable trees (tree/tree.h). It lays some of them out in a plan of
 * PLAN_BUILD, which has no contexts: for the sample loader at an LTO link, and for code that reads a finished
 * run call by call.
 */
#ifndef INLINER_PLAN_PLAN_H
#define INLINER_PLAN_PLAN_H

#include "inliner/tree/tree.h"
#include "inliner/validity.h"

struct site {
    double weight; /* calls made here, in samples */
    CALL_COPY;
    uint32_t instance;
    uint32_t inlined;  /* the instance that hangs here */
    uint32_t promoted; /* the next of the direct calls that were split off an indirect one */
    uint32_t flows;    /* the first of those that pass here */
    uint32_t decision; /* the latest */
    uint32_t targets;  /* for an indirect call: its value profile, or NONE */
};
DEFINE_ARRAY(SiteArray, struct site);

/* In a policy's plan, instance f is the root of function f. */
struct instance {
    uint32_t root, function; /* the function that holds it, and the one that it is a copy of */
    uint32_t site;           /* where it hangs; NONE for a root */
    uint32_t first_site, call_count;
    uint32_t depth;
    uint32_t first_depth; /* that it had when it was inlined, before it was copied here */
    uint32_t context;     /* while the sample loader works on its function: the tracker's node, or NONE */
    uint8_t inliner;      /* an enum inliner: which put it here */
    uint8_t step;         /* an enum lto_step */
    uint8_t reason;       /* an enum reason: why it was inlined */
    bool copied;          /* It came with a callee that had it inlined already. */
};
DEFINE_ARRAY(InstanceArray, struct instance);

struct plan_function {
    int64_t size;
    uint64_t stack_bytes;
    double entries;       /* calls that still enter the out-of-line body, in samples */
    uint32_t uses;        /* in its module's IR, dead functions included, as LLVM counts them */
    uint32_t callers;     /* open sites in live functions, from any module */
    uint32_t self_calls;  /* open sites in it that call it */
    uint32_t changes;     /* inlinings and promotions in it */
    uint32_t instance;    /* its root; NONE if the module of a build lacks its body */
    uint32_t alias;       /* the other name that the present module has imported it under, or NONE */
    uint64_t entry_count; /* as the sample loader wrote it, if it is `profiled` */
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

/* A build's plan holds one function at a time. The sample loader tells its owner which one it is about to
 * change. */
struct plan_host {
    void (*open)(void *data, uint32_t function);
    void (*close)(void *data, uint32_t function);
    void *data;
};

struct plan {
    const struct graph *graph;
    struct rules rules;
    enum plan_scope scope;
    enum lto_step step;
    uint32_t module;          /* that a build is working on; NONE for the one of a full LTO link */
    const Uint32Array *order; /* the functions for the loader, unless it goes module by module */

    /* Inlining and promoting may move these two arrays. */
    struct site *sites;
    struct instance *instances;
    uint32_t site_count, instance_count;
    struct plan_function *functions;
    struct owner *owners;     /* for each context */
    struct flow_link *links;  /* for each flow */
    DecisionArray *decisions; /* in order */

    DirectiveArray *vetoes; /* for the CGSCC inliner: see directives.h */
    uint8_t *levels; /* of enum optimize_for: what is asked for each name, and last for all; see levels.h */

    ValueProfileArray *value_profiles;
    ImportRequestArray *import_requests;
    bool annotated; /* The sample loader has left its counts, and nothing has changed since. */

    int64_t size, initial_size;   /* IR instructions in live functions */
    double calls, calls_removed;  /* in samples: before any inlining, and at the inlined sites */
    double calls_outside;         /* those of `calls` that functions without facts make */
    bool overflowed;              /* It reached plan_site_limit(), and is no result. */
    bool muted;                   /* It records no decisions. */
    struct validity validity;     /* of what LLVM's sample loader has made of it */
    const struct plan_host *host; /* NULL for a policy's plan */

    void *loader_memory; /* kept from run to run, and freed with the plan */
    GDestroyNotify free_loader_memory;
    struct plan_work *work; /* private: see parts.h */
};

/* The most sites that a plan may have. It grows with the program, and stops only inlining that runs away. */
uint32_t plan_site_limit(const struct graph *graph);

/* A plan in which nothing is inlined. plan_reset() makes another like it, far faster. */
struct plan *plan_new(const struct graph *graph, enum plan_scope scope);
struct plan *plan_clone(const struct plan *blank);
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

/* The site at which the instance that holds this one hangs; NONE in a root. */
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

/* The function that a profile's name means to code in `root`, or NONE. */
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

/* The instances that hang at a site, each after the one that holds it. */
#define FOR_EACH_INLINED(i, plan)                                                                            \
    for (uint32_t i = (plan)->graph->program->function_count; (i) < (plan)->instance_count; (i)++)

/* An instance's site for a call, or the one that was split off it for this callee. */
uint32_t plan_site_in(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee);

bool plan_promoted_to(const struct plan *plan, uint32_t site, uint32_t callee);

/* The part of a site's weight that has no flow: see counts.c. */
double plan_borrowed(const struct plan *plan, uint32_t site);

/* One target of an indirect call, and the calls that go to it. */
struct call_target {
    uint32_t name; /* in the profile */
    double weight;
};
DEFINE_ARRAY(CallTargetArray, struct call_target);

/* Of struct call_target: those that have not been promoted, heaviest first. */
CallTargetArray *plan_targets(const struct plan *plan, uint32_t site);
/* Joins those of one name, and sorts them that way. */
void call_targets_merge(CallTargetArray *targets);

/* Where a flow of a context goes, if the context runs in `owner`. */
struct flow_route {
    uint32_t site;  /* NONE if it passes none */
    uint32_t scope; /* the code that it enters, if the IR had that inlined already; else NONE */
};

struct flow_route plan_route(const struct plan *plan, struct owner owner, const struct flow *flow);

/* --- Listing candidates --- */

struct open_site {
    uint32_t site;
    bool starts_block; /* Whether a basic block begins between it and the one before. */
};
DEFINE_ARRAY(OpenSiteArray, struct open_site);

/*
 * Appends the calls that are left under an instance, or that a site has become, in instruction order.
 * Both give whether a block begins after the last.
 */
bool plan_open_sites(struct plan *plan, uint32_t instance, OpenSiteArray *out);
bool plan_expand_site(struct plan *plan, uint32_t site, OpenSiteArray *out);

/* Appends the same sites as uint32_t, in the order of the calls. It is faster, and knows no blocks. */
void plan_list_sites(struct plan *plan, uint32_t instance, Uint32Array *out);

/* Appends an instance and all that hang under it, as uint32_t, each after the one that holds it. */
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
    const char *cause;  /* likewise; may be NULL */
    int64_t cost;       /* with the bonus, if `last_call` */
    int64_t growth;
    bool last_call;
};

/*
 * What keeps any inliner from a direct call, whatever it costs. The verdict is the callee's if nothing does.
 */
struct price plan_legality(const struct plan *plan, uint32_t site);

/* Where a call stands, as far as its legality goes. */
struct call_context {
    const struct graph *graph;
    uint32_t caller;
    bool simplified; /* The callee is judged as a build has it. */
    bool has_body;   /* The caller's module has the callee's. */
    bool imports;    /* If it has not, ThinLTO could have imported it. */
};

/* As plan_legality(), for a call in any tree. */
struct price call_legality(const struct call_context *context, const struct call_copy *call);

/* A recursive function takes in no callee with more than this on its stack (InlineCost.cpp, LLVM 19). */
enum { RECURSIVE_STACK_BYTES = 1024 };

/* The entry that a decision at a call in `function` names as its callee: ThinLTO imports an alias as a
 * function of its own. */
uint32_t call_callee_name(const struct graph *graph, uint32_t function, const struct call_copy *call,
                          bool imported);

struct price plan_price(struct plan *plan, uint32_t site, enum body body);

/* Whether an indirect call may be made direct for a target. If not, says why. */
bool plan_can_promote(const struct plan *plan, uint32_t site, uint32_t target, enum reason *reason);

/* Whether the target has a body here, and a type that the call can be cast to. */
bool plan_target_fits(const struct plan *plan, uint32_t site, uint32_t target);

/* Whether a size of the program is more than so many percent over its first. */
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

/* A decision for a site, with its callee, weight and function size filled in, and no figures. */
struct decision plan_decision(const struct plan *plan, uint32_t site, enum reason reason);
void plan_record(struct plan *plan, struct decision decision);

/*
 * Carries out a decision and records it. A reason to inline is followed, with a promotion first if the site
 * is indirect; but past max-bloat it is taken back. Gives the new instance, or NONE.
 */
uint32_t plan_take(struct plan *plan, struct decision decision, enum body body);

/* Rolling back undoes all since the checkpoint, and costs as much as doing it did. */
struct checkpoint plan_checkpoint(const struct plan *plan);
void plan_rollback(struct plan *plan, struct checkpoint checkpoint);
bool plan_changed_since(const struct plan *plan, struct checkpoint checkpoint);

/* Makes the same changes in an empty plan of the same program, whose profile may be another. */
void plan_repeat(const struct plan *from, struct plan *to);

#endif
