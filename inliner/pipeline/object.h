/*
 * One step in one module, as a job of its own: inputs go into a workshop, and an object comes out. A workshop
 * changes nothing else, so several can work at once, and an object holds for as long as its inputs and the
 * answers that it got do.
 */
#ifndef INLINER_PIPELINE_OBJECT_H
#define INLINER_PIPELINE_OBJECT_H

#include "inliner/cgscc/cgscc.h"
#include "inliner/pipeline/pipeline.h"
#include "inliner/plan/forest.h"

/*
 * How a body uses a function, as a ThinLTO summary has it. The order is LLVM's: of several calls to one
 * callee, the summary keeps the kind that comes last here.
 */
enum use_kind {
    USE_ADDRESS,
    USE_UNCOUNTED,
    USE_COLD,
    USE_PLAIN,
    USE_HOT,
    USE_CRITICAL, /* The sample loader has asked for it. */
};

struct use {
    uint32_t function;
    uint8_t kind;  /* an enum use_kind */
    bool profiled; /* Only the profile shows it, so the linker does not see it. */
    bool aliased;
};
DEFINE_ARRAY(UseArray, struct use);

/* A function or a variable as a step gets it. */
struct input {
    uint32_t function;
    uint32_t tree;     /* the root to copy, or NONE */
    uint32_t followed; /* the root of the policy's plan that a link follows in it, or NONE */
    uint32_t alias;    /* the name that it is imported under, or NONE */
    uint64_t entry_count;
    uint64_t digest; /* of `tree`, if that is in a build's plan */
    enum linkage linkage;
    bool profiled;
    bool other_name; /* It brings no body, but gives its linkage to one that is there. */
};
DEFINE_ARRAY(InputArray, struct input);

static inline struct input input_of(uint32_t function, enum linkage linkage)
{
    return (struct input){
        .function = function, .tree = NONE, .followed = NONE, .alias = NONE, .linkage = linkage};
}

struct job {
    uint32_t module; /* NONE for the one of a full LTO link */
    enum lto_step step;
    bool links;                  /* Its trees are from the compile step, and the sample loader runs again. */
    struct cgscc_options passes; /* The pipeline's options decide `profile`, `record` and `defers`. */
    struct pipeline_options options;
    struct rules rules;                 /* with the level and options of its own command */
    const struct plan *planned, *built; /* the policy's, and the pipeline's with the steps so far */
    const InputArray *inputs;           /* in the module's order */
};

/* What a step leaves of a module. Its bodies and trees count their indices from its own start. */
struct object {
    uint64_t digest; /* of its job */
    struct answers answers;
    bool loaded;             /* The sample loader has worked on it, and asked what it would of the rules. */
    struct leeway leeway[2]; /* as in a plan */
    uint64_t made;           /* sites or instances, whichever are more, with those that did not last */
    uint64_t cgscc_inlined, link_inlined, link_promoted;
    struct forest forest;
    ObjectBodyArray *bodies;
    UseArray *uses;
    StartedTreeArray *trees; /* as in the pipeline */
};

void object_free(struct object *object);

struct workshop {
    struct plan *plan;
    struct ir_module *module;
    struct cgscc *cgscc;
    InputArray *inputs; /* for its jobs */
    Uint32Array *scratch;
    Uint32Array words;
    Uint64Array digests;
};

struct workshop *workshop_new(const struct graph *graph);
void workshop_free(struct workshop *workshop);

/* Takes over the vetoes and levels of the pipeline's plan. */
void workshop_start(struct workshop *workshop, const struct plan *built);

/* A hash of all that the job's object depends on, but for the rules and vetoes. */
uint64_t workshop_digest(struct workshop *workshop, const struct job *job);

struct object *workshop_make(struct workshop *workshop, const struct job *job);

/* object.c: takes what the passes have left of the workshop's module. */
struct object *object_new(void);
void object_take(struct object *object, struct workshop *workshop, const struct job *job);

/* follow.c: inlines what a tree of the policy's plan has in a function, and the compile step has left. */
void follow_plan(struct plan *plan, uint32_t function, const struct plan *planned, uint32_t tree);

#endif
