/* A profile and a program, loaded once, and runs of any setting on them. */
#ifndef SIM_TESTBED_H
#define SIM_TESTBED_H

#include "callgraph/support/meter.h"
#include "inliner/pipeline/expansion.h"
#include "inliner/setting.h"
#include "sim/model.h"
#include "sim/prepared_graph.h"
#include "sim/totals.h"

/*
 * Threads may share a testbed. All its runs are compared with its baseline and default, even a run of another
 * kind of build.
 */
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
    bool borrows;                /* The program and `sizes` belong to another testbed. */
    struct meter *meter;         /* may be NULL; it counts the runs */
    struct prepared_cache *prepared;
    const struct prepared_graph *first; /* the prepared graph that holds `graph` */
    /* The default's run, kept until another runner takes it over with its caches. */
    struct runner *default_run;
    GMutex lock;
};

/*
 * Takes ownership of the profile and the program, even on failure. If the program is NULL, facts are
 * estimated from the profile.
 */
struct testbed *testbed_new(struct profile *profile, struct program *program, struct error *err);
/* As testbed_new(), for the build that a setting describes. Settings of other builds can be run too. */
struct testbed *testbed_new_for(struct profile *profile, struct program *program,
                                const struct setting *setting, struct error *err);
/*
 * Makes a testbed with the program and model of `first`, which must outlive it. It takes ownership of the
 * profile.
 */
struct testbed *testbed_sibling(const struct testbed *first, struct profile *profile, struct error *err);
void testbed_free(struct testbed *testbed);

/* One thread's working memory. It holds the outcome of its last run. */
struct runner {
    struct testbed *testbed;
    const struct prepared_graph *prepared;
    struct setting setting; /* as it was asked for */
    /* Without the limits that the run stays within anyway; this is simulated and exported. */
    struct setting applied;
    struct plan *plan;
    struct pipeline *pipeline;
    struct code *code;         /* for each function: what its body in the binary is made of */
    struct overhead *overhead; /* for each function: what it executes */
    struct terms terms;
    struct totals totals;
    /*
     * Which decisions to record; initially DETAIL_LOADER. DETAIL_TOTALS lets more cached results be reused,
     * so the plan's decisions may then be missing, or show the thresholds of an earlier run.
     */
    enum detail detail;
    bool profiling_flags;  /* Whether runner_run_baseline() is for a build that is compiled for profiling. */
    struct run_keys *keys; /* private */
};

/* It must be freed before its testbed. */
struct runner *runner_new(struct testbed *testbed);
void runner_free(struct runner *runner);

/*
 * Runs the policy, the CGSCC inliner and the estimate. It reuses what it can from the runner's earlier runs.
 */
bool runner_run(struct runner *runner, const struct setting *setting, struct error *err);

/* For a new testbed: runs its baseline and its default. The runner is left with the default's run. */
bool runner_run_references(struct runner *runner, struct error *err);

/* Runs the policy alone. */
bool runner_plan(struct runner *runner, const struct setting *setting, struct error *err);
/* The figures of that plan alone: its IR, and the calls that it inlines, promotes and removes. */
const struct totals *runner_plan_totals(struct runner *runner);

/* Starts a run with an empty plan, for a caller that makes the plan itself. */
void runner_start(struct runner *runner, const struct setting *setting);
/* Returns the job that a policy would be given for that plan. */
struct policy_job runner_job(struct runner *runner, const struct estimator *estimator);
/* Adds the setting's own vetoes, once the plan is made. */
bool runner_add_vetoes(struct runner *runner, struct error *err);
/* Runs the rest of the build and the estimate on the plan. */
bool runner_finish(struct runner *runner, struct error *err);

/* What its last run with a profile asked of the pipeline. */
struct pipeline_request runner_request(const struct runner *runner);

/* Runs the build that the setting describes, without a profile. */
bool runner_run_baseline(struct runner *runner, const struct setting *setting, struct error *err);

/* Returns the error bars that apply to the last run. */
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
