/*
 * One step in one module, as a job of its own: a worker takes the job's inputs, and makes an object. A worker
 * changes nothing else, so several can work at once, and an object holds for as long as its inputs and its
 * dependencies do.
 */
#ifndef INLINER_PIPELINE_OBJECT_H
#define INLINER_PIPELINE_OBJECT_H

#include "inliner/cgscc/cgscc.h"
#include "inliner/pipeline/pipeline.h"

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

/* A function or a variable as a step gets it. A job's cache key is a hash of these bytes, so there is no
 * padding. */
struct input {
    struct ir_body ir;       /* from the plan or the compile step; with no tree, nothing is inlined */
    struct ir_body followed; /* what a link is to follow in it of a policy's plan; there may be no tree */
    uint64_t entry_count, followed_entry_count;
    uint32_t function;
    uint32_t followed_root; /* in that plan */
    uint32_t alias;         /* the name that it is imported under, or NONE */
    float frame_floor;      /* from stack_floors() */
    uint32_t linkage;       /* an enum linkage */
    uint8_t level;          /* an enum optimize_for */
    bool profiled;
    bool planned_here; /* The plan was made for this very module, which so has each body that it inlines. */
    bool other_name;   /* It brings no body, but gives its linkage to one that is there. */
};
DEFINE_ARRAY(InputArray, struct input);

enum job_kind {
    JOB_COMPILE,      /* with no LTO link to follow */
    JOB_THIN_PRELINK, /* Bodies that are only there to be inlined stay for the link. */
    JOB_FULL_PRELINK,
    JOB_THIN_LINK,
    JOB_FULL_LINK, /* It defers no call. */
};

struct job {
    enum job_kind kind;
    uint32_t module; /* NONE for a full LTO link */
    enum lto_step step;
    struct rules rules; /* with the level and options of its own command */
    const struct pipeline_request *request;
    const DirectiveArray *vetoes; /* normalized */
    const struct key_filter *veto_filter;
    const InputArray *inputs; /* in the module's order */
    bool repeats;             /* from work_repeats() */
};

/* Whether its inputs are from the compile step, and the sample loader runs again. */
static inline bool job_links(enum job_kind kind)
{
    return kind >= JOB_THIN_LINK;
}

/* A function that holds decisions, or with DETAIL_ALL any that the step began with, as the step left it. */
struct object_member {
    struct ir_body ir;
    uint32_t function, known_as;
};
DEFINE_ARRAY(ObjectMemberArray, struct object_member);

/* What a step leaves of a module. */
struct object {
    uint32_t module;
    enum lto_step step;
    ObjectBodyArray bodies; /* Their `uses` are in the array below. */
    UseArray uses;
    uint64_t made; /* as size_budget_spent() counts */
    uint64_t cgscc_inlined, link_inlined, link_promoted;
    uint64_t visits_run; /* as in a struct cgscc_totals */
    enum detail detail;
    ObjectMemberArray members;
    struct decision_log log;

    /* What it is valid for: see cache.c. */
    uint64_t key;
    struct dependencies dependencies;
    bool loaded;         /* The sample loader has worked on it. */
    uint64_t loader_key; /* of the parameters that the loader had */
    struct shown_limits shown;
    DirectiveArray *vetoes; /* a reference to the last that it was found valid for */
};

void object_free(struct object *object);

/* One thread's memory for jobs, and its store of trees. */
struct worker {
    struct ir_module *module;
    struct cgscc *cgscc;
    InputArray *inputs; /* for its jobs */
    /* The keys on which two sets of vetoes differ. Most objects of a run ask about the same two. */
    DirectiveArray *compared[2];
    Uint64Array *changed_vetoes;
};

struct worker *worker_new(const struct graph *graph);
void worker_free(struct worker *worker);

/*
 * A link's module between the sample loader and the CGSCC inliner. Settings that differ only for the CGSCC
 * inliner can all start from it.
 */
struct loaded_module {
    MemberArray members; /* empty if there is none */
    struct size_budget budget;
    uint64_t link_inlined, link_promoted;
    uint64_t key, loader_key; /* It is valid for these and for `validity`, as an object is. */
    struct validity validity;
};

/* `loaded` may be NULL. The job starts from it if it has members, and otherwise fills it. */
struct object *worker_make(struct worker *worker, const struct job *job, struct loaded_module *loaded);

/* object.c: takes what the passes have left of a module. */
void object_take(struct object *object, struct ir_module *module, const struct job *job);

/* link_loader.c: runs the sample loader on a module at an LTO link. */
void load_profile(struct ir_module *module, const struct job *job, struct object *object);

#endif
