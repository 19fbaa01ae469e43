/* What the files of the pipeline share. */
#ifndef INLINER_PIPELINE_PARTS_H
#define INLINER_PIPELINE_PARTS_H

#include "inliner/pipeline/expansion.h"
#include "inliner/pipeline/object.h"

/* What an LTO link knows of a symbol. */
struct symbol {
    uint32_t copies; /* its first body, which prevails; NONE if no object defines it */
    uint32_t module; /* the first that mentions it, or NONE */
    bool live;
    bool exported; /* Some other module or binary needs it, so it cannot be made local. */
};

/* Each takes memory for every function of the program, and the rest of a run would not keep up with more. */
enum { MOST_WORKERS = 8 };

/* A search tries a change and takes it back, and a grid comes back to each value, so one object is not
 * enough. */
enum { OBJECTS_PER_JOB = 6 };

/* The objects that a job has had, the latest first. Those that it has not yet had are NULL. */
struct job_cache {
    struct object *objects[OBJECTS_PER_JOB];
    struct loaded_module loaded;
    uint32_t module; /* the one whose command gave the latest its rules */
};
DEFINE_ARRAY(JobCacheArray, struct job_cache);

/* What the last count of calls read of a function. */
struct executed {
    const struct tree *tree;
    uint32_t symbol;
    bool linked;
};
DEFINE_ARRAY(ExecutedArray, struct executed);

struct pipeline_work {
    struct pipeline *pipeline;
    const struct graph *graph;
    struct pipeline_request request; /* Its `rules` are those of the expansion's plan. */
    DirectiveArray *vetoes;          /* normalized; they are replaced, never changed */
    struct key_filter veto_filter;
    float *frame_floors; /* from stack_floors(); may be NULL */

    struct worker *workers[MOST_WORKERS]; /* one for each thread, made when it first works */
    JobCacheArray jobs[2];                /* of the compile step and of the link */
    uint32_t job_counts[2];               /* that the last run had */
    uint64_t made;                        /* by the objects so far */
    bool overflowed;
    uint64_t builds; /* the runs so far that were not wholly in the cache */

    /* What the last run holds for: see cache.c. */
    bool finished;
    uint64_t run_key, thresholds_key, loader_key;
    struct validity validity;
    size_t most_bytes; /* that the stores may hold; 0 until a run shows what one takes */
    size_t least_run_bytes;

    struct ir_body *planned; /* for each function: its tree in the plan, if it has one that the build needs */
    bool has_planned;        /* Those are of `request.plan_version`. */

    UseArray *uses;
    struct symbol *symbols;  /* by definition */
    uint32_t *first_request; /* for each function: in the plan's import requests, which lie side by side */
    uint32_t *planned_as;    /* for each member of the present module: its root in the plan */
    uint32_t *defined_in;    /* for each function: the last module so far whose IR came with its body */
    Uint32Array *pending;

    ExecutedArray executed;
    bool has_executed; /* The pipeline's counts of calls are for the trees in `executed`. */

    struct expansion
        expansion; /* Its plan has the run's rules, vetoes and levels even before it is expanded. */
    gsize expanded;
};

/*
 * Whether many more runs are to be expected. The caches for single functions take time and memory, which one
 * command with its baseline and its default would not win back.
 */
static inline bool work_repeats(const struct pipeline_work *work)
{
    enum { BUILDS_OF_ONE_COMMAND = 3 };
    return (work->request.detail == DETAIL_TOTALS && work->request.plan) ||
           work->builds > BUILDS_OF_ONE_COMMAND;
}

static inline const struct use *work_use(const struct pipeline_work *work, uint32_t index)
{
    return &work->uses->at[index];
}

static inline const struct build *work_build(const struct pipeline_work *work)
{
    return &work->request.rules->build;
}

static inline struct input input_of(const struct pipeline_work *work, uint32_t function, enum linkage linkage)
{
    return (struct input){.function = function,
                          .followed_root = NONE,
                          .alias = NONE,
                          .frame_floor = work->frame_floors ? work->frame_floors[function] : 0,
                          .linkage = linkage,
                          .level = work->pipeline->levels[function]};
}

/* --- cache.c --- */

/* Whether the last run's result holds for the request. It comes once in each run, and notes the request's
 * keys. */
bool cache_holds_run(struct pipeline_work *work, const struct pipeline_request *before, bool same_directives);

/* Makes the first of a job's objects one that is valid for it. Gives whether that had to be made. */
bool cache_run_job(const struct pipeline_work *work, struct worker *worker, const struct job *job,
                   struct job_cache *cache);

/* Forgets every object and tree, if they have come to take too much memory or with `always`. */
void cache_trim(struct pipeline_work *work, bool always);

/* --- step.c --- */

/* The jobs of one step. Threads list their inputs at once. */
struct step_jobs {
    enum job_kind kind;
    uint32_t count;
    void (*list_inputs)(const struct pipeline_work *work, const void *data, uint32_t index,
                        InputArray *inputs);
    const void *data;
    const uint32_t *modules; /* for each job, one of the modules that it links; NULL if job i is module i's */
};

void run_step(struct pipeline_work *work, const struct step_jobs *jobs);

/* --- requests.c --- */

void start_requests(struct pipeline_work *work, uint32_t module);
/* Adds to `uses` the requests of a body in the module that was last started. */
void add_requests(struct pipeline_work *work, uint32_t module, uint32_t function);

/* --- symbols.c --- */

/* Resolves the symbols of the bodies from `first` on, and finds the ones that are in use. */
void resolve_symbols(struct pipeline_work *work, uint32_t first, bool lto);

/* The compile step's bodies of a module, which start at `first`. */
struct span bodies_of_module(const struct pipeline_work *work, uint32_t first, uint32_t module);
bool body_is_live(const struct pipeline_work *work, const struct object_body *body);

/* --- compile_step.c --- */

void compile_modules(struct pipeline_work *work);
/* The root of the policy's plan that speaks for a function. */
uint32_t planned_tree(const struct pipeline_work *work, uint32_t function);

/* --- thin_import.c --- */

struct thin_import {
    uint32_t body;
    bool aliased; /* It comes under another name. */
};
DEFINE_ARRAY(ThinImportArray, struct thin_import);

/* For each module, a ThinImportArray of what it imports. Marks the symbols that this exports. */
GPtrArray *find_imports(struct pipeline_work *work);

/* --- link_step.c: each makes a new body of every function that is left --- */

void link_thin(struct pipeline_work *work);
void link_full(struct pipeline_work *work);

/* --- execution.c --- */

/* Runs the profile through the binary, unless no tree that it passed last time has changed. */
void count_calls(struct pipeline_work *work);
/* Runs it again, to give the expansion's sites and instances their counts. */
void weigh_sites(struct pipeline_work *work);

#endif
