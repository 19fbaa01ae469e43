/* A profile and a program, loaded once, and runs of any setting on them. */
#ifndef SIM_TESTBED_H
#define SIM_TESTBED_H

#include "inliner/setting.h"
#include "sim/model.h"
#include "sim/stage.h"
#include "sim/totals.h"

/* Threads share one. */
struct testbed {
    struct profile *profile;
    struct program *program;
    const struct graph *graph;   /* for the default setting */
    struct model model;          /* It may be changed while nothing runs. */
    struct terms baseline;       /* of a build without a profile */
    struct terms usual;          /* of LLVM's default */
    struct context_sizes *sizes; /* from the profiled binary, or NULL; freed with the testbed */
    bool borrows;                /* The program and those sizes belong to another testbed. */
    GPtrArray *stages;
    GMutex lock;
};

/* Takes both over, even on failure. With a NULL program, facts are estimated from the profile. */
struct testbed *testbed_new(struct profile *profile, struct program *program, struct error *err);
/* The same program and model with another profile, which it takes over. `first` must outlive it. */
struct testbed *testbed_sibling(const struct testbed *first, struct profile *profile, struct error *err);
void testbed_free(struct testbed *testbed);

/* One thread's working memory. It holds the outcome of its last run. */
struct runner {
    struct testbed *testbed;
    const struct stage *stage;
    struct setting setting;
    struct plan *plan;
    struct cleanup *cleanup;
    struct terms terms;
    struct totals totals;
    bool record; /* Whether to keep the clean-up's decisions; the policy's are always kept. */
};

struct runner *runner_new(struct testbed *testbed);
void runner_free(struct runner *runner);

/* Runs the policy, the clean-up and the estimate. */
bool runner_run(struct runner *runner, const struct setting *setting, struct error *err);

/* The same, faster, after a run that succeeded with a setting of the same plan. */
bool runner_rerun(struct runner *runner, const struct setting *setting, struct error *err);

/* The two halves of a run, for a caller that changes the plan itself: an empty plan, and then the rest. */
void runner_start(struct runner *runner, const struct setting *setting);
bool runner_finish(struct runner *runner, struct error *err);

/* Works the estimates out again from `terms`, as after a change of the testbed's model. */
void runner_estimate(struct runner *runner);

/* The estimated bytes of one function; they add up to the last run's text_bytes. 0 if it is not in the
 * binary. */
double runner_function_bytes(const struct runner *runner, uint32_t function);

/* For g_autoptr(). */
typedef struct testbed Testbed;
typedef struct runner Runner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Testbed, testbed_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

#endif
