/* What the files of the pipeline share. */
#ifndef INLINER_PIPELINE_PARTS_H
#define INLINER_PIPELINE_PARTS_H

#include "inliner/pipeline/object.h"

/* What an LTO link knows of a symbol. */
struct symbol {
    uint32_t copies; /* its first body, which prevails; NONE if no object defines it */
    uint32_t module; /* the first that mentions it, or NONE */
    bool live;
    bool exported; /* Some other module or binary needs it, so it cannot be made local. */
};

/* What the objects that are kept were last found to hold for. */
struct earlier_run {
    struct rules rules;
    struct pipeline_options options;
    enum plan_scope scope;
    DirectiveArray *vetoes;
};

/* Each takes memory for every function of the program, and the rest of a run would not keep up with more. */
enum { MOST_WORKSHOPS = 8 };

struct pipeline_work {
    struct pipeline *pipeline;
    struct plan *plan, *planned;
    struct pipeline_options options;

    struct workshop *workshops[MOST_WORKSHOPS]; /* one for each thread, made when it first works */
    GPtrArray *objects[2];                      /* of the compile step and of the link, by job */
    uint64_t made;                              /* by the objects so far */
    struct earlier_run earlier;
    DirectiveArray *changed_vetoes; /* since then */
    bool same_loader;               /* Likewise, nothing has changed that the sample loader reads. */

    UseArray *uses;
    struct symbol *symbols;  /* by definition */
    uint32_t *first_request; /* for each function: in `planned`'s import requests, which lie side by side */
    uint32_t *planned_as;    /* for each member of the present module: its root in `planned` */
    uint32_t *defined_in;    /* for each function: the last module so far whose IR came with its body */
    Uint32Array *pending;
};

static inline const struct use *work_use(const struct pipeline_work *work, uint32_t index)
{
    return &work->uses->at[index];
}

/* The jobs of one step. Threads list their inputs at once. */
struct step_jobs {
    struct job common;
    uint32_t count;
    void (*list_inputs)(const struct pipeline_work *work, const void *data, uint32_t index,
                        InputArray *inputs);
    const void *data;
    const uint32_t *modules; /* for each job, one of the modules that it links; NULL if job i is module i's */
};

/* step.c: the first comes once in each run, before the steps. */
void compare_with_earlier_run(struct pipeline_work *work);
void run_step(struct pipeline_work *work, const struct step_jobs *jobs);
void forget_objects(struct pipeline_work *work);

/* requests.c: the second adds to `uses` those of a body in the module that was last started. */
void start_requests(struct pipeline_work *work, uint32_t module);
void add_requests(struct pipeline_work *work, uint32_t function);

/* symbols.c: resolves those of the bodies from `first` on, and finds the ones that are in use. */
void resolve_symbols(struct pipeline_work *work, uint32_t first, bool lto);

/* The compile step's bodies of a module, which start at `first`. */
struct span bodies_of_module(const struct pipeline_work *work, uint32_t first, uint32_t module);
bool body_is_live(const struct pipeline_work *work, const struct object_body *body);

/* compile_step.c */
void compile_modules(struct pipeline_work *work);
/* The root of the policy's plan that speaks for a function. */
uint32_t planned_tree(const struct pipeline_work *work, uint32_t function);

struct thin_import {
    uint32_t body;
    bool aliased; /* It comes under another name. */
};
DEFINE_ARRAY(ThinImportArray, struct thin_import);

/* thin_import.c: for each module, a ThinImportArray of what it imports. Marks the symbols that this exports.
 */
GPtrArray *find_imports(struct pipeline_work *work);

/* link_step.c: both make a new body of each function that is left. */
void link_thin(struct pipeline_work *work);
void link_full(struct pipeline_work *work);

/* execution.c: runs the profile through the binary. */
void count_calls(struct pipeline_work *work);

#endif
