/* A profile and a program, loaded once, and runs of any setting on them. */
#ifndef SIM_TESTBED_H
#define SIM_TESTBED_H

#include "callgraph/support/meter.h"
#include "inliner/pipeline/expansion.h"
#include "inliner/setting.h"
#include "sim/model.h"
#include "sim/prepared_graph.h"
#include "sim/totals.h"

/* Threads share one. Its baseline and its default are those of all its runs, even one of another build. */
struct testbed {
    struct profile *profile;
    struct program *program;
    struct setting usual_setting; /* LLVM's default, in the build that the testbed was made for */
    struct build build;
    const struct graph *graph;   /* for that setting */
    struct model model;          /* It may be changed while nothing runs. */
    struct terms baseline;       /* of a build without a profile */
    struct terms usual;          /* of LLVM's default */
    struct context_sizes *sizes; /* from the profiled binary, or NULL; freed with the testbed */
    bool borrows;                /* The program and those sizes belong to another testbed. */
    struct meter *meter;         /* may be NULL; it counts the runs */
    struct prepared_cache *prepared;
    const struct prepared_graph *first; /* which holds `graph` */
    struct runner *default_run;         /* until another runner takes it over, with all that it has cached */
    GMutex lock;
};

/* Takes both over, even on failure. With a NULL program, facts are estimated from the profile. */
struct testbed *testbed_new(struct profile *profile, struct program *program, struct error *err);
/* The same, for the build that a setting describes. Settings of other builds can be run too. */
struct testbed *testbed_new_for(struct profile *profile, struct program *program,
                                const struct setting *setting, struct error *err);
/* The same program and model with another profile, which it takes over. `first` must outlive it. */
struct testbed *testbed_sibling(const struct testbed *first, struct profile *profile, struct error *err);
void testbed_free(struct testbed *testbed);

/* One thread's working memory. It holds the outcome of its last run. */
struct runner {
    struct testbed *testbed;
    const struct prepared_graph *prepared;
    struct setting setting; /* as it was asked for */
    struct setting applied; /* without the limits that bind nothing; this is simulated and exported */
    struct plan *plan;
    struct pipeline *pipeline;
    struct code *code;         /* for each function: what its body in the binary is made of */
    struct overhead *overhead; /* and what it executes */
    struct terms terms;
    struct totals totals;
    /*
     * Which decisions to keep; DETAIL_LOADER at first. With DETAIL_TOTALS, more of earlier runs can be used
     * again, and the plan's decisions may show the thresholds of one of those.
     */
    enum detail detail;
    bool profiling_flags;  /* Whether runner_run_baseline() is for a build that is compiled for profiling. */
    struct run_keys *keys; /* private */
};

/* It must be freed before its testbed. */
struct runner *runner_new(struct testbed *testbed);
void runner_free(struct runner *runner);

/* Runs the policy, the CGSCC inliner and the estimate. It redoes only what the runner's earlier runs have not
 * done. */
bool runner_run(struct runner *runner, const struct setting *setting, struct error *err);

/* For a new testbed: runs its baseline and its default. The runner is left with the default's run. */
bool runner_run_references(struct runner *runner, struct error *err);

/* Runs the policy alone. */
bool runner_plan(struct runner *runner, const struct setting *setting, struct error *err);

/*
 * For a caller that makes the plan itself. runner_start() gives an empty plan, and runner_job() what a policy
 * is given. Once the plan is made, runner_add_vetoes() adds the setting's own, and runner_finish() runs the
 * rest.
 */
void runner_start(struct runner *runner, const struct setting *setting);
struct policy_job runner_job(struct runner *runner, const struct estimator *estimator);
bool runner_add_vetoes(struct runner *runner, struct error *err);
bool runner_finish(struct runner *runner, struct error *err);

/* What its last run with a profile asked of the pipeline. */
struct pipeline_request runner_request(const struct runner *runner);

/* Runs the build that the setting describes, without a profile. */
bool runner_run_baseline(struct runner *runner, const struct setting *setting, struct error *err);

/* Those that apply to its last run. */
struct error_bars runner_error_bars(const struct runner *runner);

/* Works the estimates out again from `terms`, as after a change of the testbed's model. */
void runner_estimate(struct runner *runner);

/*
 * The estimated bytes of one function; they add up to the last run's text_bytes. 0 if it is not in the
 * binary.
 */
double runner_function_bytes(const struct runner *runner, uint32_t function);

/* For g_autoptr(). */
typedef struct testbed Testbed;
typedef struct runner Runner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Testbed, testbed_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

#endif
