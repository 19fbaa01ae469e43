#include "cli/confirm/runs.h"

#include "cli/cli.h"
#include "cli/progress.h"

#include <math.h>

enum { DEFAULT_RUNS = 3, NOISY_RUNS = 3, PAUSE_STEP_MICROSECONDS = 50000 };
/* Instruction counts move by this much with the alignment of the stack alone. */
#define STEADY_SHARE 0.001

void runs_clear(struct runs *runs)
{
    g_clear_pointer(&runs->watch, file_watch_free);
    g_clear_pointer(&runs->tally, tally_file_free);
    expectation_clear(&runs->expected);
}

static bool measure(struct runs *runs, struct workload *workload, double *cost, struct error *err)
{
    g_autofree char *path = workspace_path(workload->workspace, "tally");
    tally_file_free(runs->tally);
    runs->tally = runs->cost == RUN_COST_EMULATED ? workload_emulate(workload, 0, err)
                                                  : tally_file_new(path, workload->binaries, 0, err);
    if (!runs->tally || (runs->cost == RUN_COST_TIMED && !workload_run(workload, NULL, err)) ||
        (runs->cost == RUN_COST_COUNTED && !workload_run_counted(workload, err)))
        return false;
    *cost = workloads_mean(&workload->commands->names,
                           runs->cost == RUN_COST_TIMED ? workload->seconds_of : workload->instructions_of);
    return *cost > 0 || error_set(err, "no instruction was counted");
}

/* A run that is timed keeps no list of paths, which would add to its time. */
static void begin_watch(const struct runs *runs, struct workload *workload, enum run_kind kind, bool wide)
{
    if (!runs->watch)
        return;
    workload->paths = kind == RUN_TIMED ? NULL : g_ptr_array_new_with_free_func(g_free);
    file_watch_begin(runs->watch, workload, wide);
}

static struct run_result end_watch(const struct runs *runs, struct workload *workload)
{
    struct run_result result = {{workload->digests[SHELL_OUTPUT], workload->digests[SHELL_ERRORS]},
                                runs->watch ? file_watch_end(runs->watch, workload) : NULL,
                                workload->discarded,
                                workload->statuses};
    g_clear_pointer(&workload->paths, g_ptr_array_unref);
    return result;
}

/* Gives the files that change while the workload is not running, in a pause a little longer than one run. */
static struct run_result watch_pause(const struct runs *runs, struct workload *workload)
{
    begin_watch(runs, workload, RUN_NORMAL, true);
    gint64 end = g_get_monotonic_time() + (gint64)((workload->seconds + 1) * G_USEC_PER_SEC);
    while (!interrupted() && g_get_monotonic_time() < end)
        g_usleep(PAUSE_STEP_MICROSECONDS);
    return end_watch(runs, workload);
}

/*
 * A file that no command names is claimed for the workload if both runs wrote it, and it stays unchanged
 * during a pause. Otherwise another program may be writing it.
 */
static void claim_unnamed(const struct runs *runs, struct workload *workload, struct run_result results[2])
{
    g_auto(RunResult) pause = {0};
    for (GTreeNode *node = g_tree_node_first(results[0].files); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        if (file_watch_owns(runs->watch, name) || !g_tree_lookup(results[1].files, name))
            continue;
        if (!pause.files)
            pause = watch_pause(runs, workload);
        if (!g_tree_lookup(pause.files, name))
            file_watch_claim(runs->watch, name);
    }
    run_result_keep_own(&results[0], runs->watch);
    run_result_keep_own(&results[1], runs->watch);
}

struct default_runs {
    struct run_result results[DEFAULT_RUNS];
    double costs[DEFAULT_RUNS];
    unsigned count;
};

static bool run_default(struct runs *runs, struct workload *workload, struct default_runs *done,
                        struct error *err)
{
    begin_watch(runs, workload, RUN_NORMAL, done->count < 2);
    bool ok = measure(runs, workload, &done->costs[done->count], err);
    done->results[done->count++] = end_watch(runs, workload);
    return ok;
}

static bool counts_differ(const struct runs *runs, const double costs[2])
{
    return runs->cost != RUN_COST_TIMED && fabs((costs[1] / costs[0]) - 1) > STEADY_SHARE;
}

static bool learn_default(struct runs *runs, struct workload *workload, struct default_runs *done,
                          struct error *err)
{
    if (!run_default(runs, workload, done, err))
        return false;
    if (runs->cost == RUN_COST_TIMED && !runs->watch)
        return true;
    if (!run_default(runs, workload, done, err))
        return false;
    if (runs->watch)
        claim_unnamed(runs, workload, done->results);
    bool agree = !counts_differ(runs, done->costs) &&
                 (!runs->watch || run_results_agree(&done->results[0], &done->results[1]));
    if ((!agree && !run_default(runs, workload, done, err)) ||
        (runs->watch && !expectation_learn(&runs->expected, done->results, done->count, err)))
        return false;
    g_autofree char *at_first =
        runs->watch ? expectation_check(&runs->expected, &done->results[0], RUN_NORMAL) : NULL;
    runs->warms_up = at_first || counts_differ(runs, done->costs);
    runs->noisy = counts_differ(runs, &done->costs[done->count - 2]);
    return true;
}

bool runs_measure_default(struct runs *runs, struct workload *workload, double *cost, struct error *err)
{
    struct default_runs done = {0};
    bool ok = learn_default(runs, workload, &done, err);
    *cost = done.costs[done.count - 1];
    for (unsigned i = 0; i < done.count; i++) {
        *cost = runs->noisy ? MIN(*cost, done.costs[i]) : *cost;
        run_result_clear(&done.results[i]);
    }
    if (ok && runs->watch && !workload->traced)
        warn("this system does not allow ptrace, so a status that a pipe hides is not checked, nor is a file "
             "outside the project that no command names");
    if (ok && runs->expected.errors_vary)
        warn("the workload's standard error differs between runs of one build, so it is not compared");
    if (ok && runs->noisy)
        warn(
            "the workload's instructions differ by %.1f%% between runs of one build, so each build's highest "
            "count is held against the default's lowest; --tolerance allows for that",
            100 * fabs((done.costs[2] / done.costs[1]) - 1));
    return ok;
}

/* `cost` is NULL for a run of a timed pair. */
static bool run_checked(struct runs *runs, struct workload *workload, enum run_kind kind, double *cost,
                        char **difference, struct error *err)
{
    begin_watch(runs, workload, kind, false);
    bool ok = cost ? measure(runs, workload, cost, err) : workload_run(workload, NULL, err);
    g_auto(RunResult) result = end_watch(runs, workload);
    *difference = ok && runs->watch ? expectation_check(&runs->expected, &result, kind) : NULL;
    return ok;
}

static bool run_candidate(struct runs *runs, struct workload *workload, enum run_kind kind, double *cost,
                          struct error *err)
{
    g_autofree char *difference = NULL;
    bool ok = run_checked(runs, workload, kind, cost, &difference, err);
    runs->differed = difference != NULL;
    return ok && (!difference || error_set(err,
                                           "its %s is not that of LLVM's default build; see %s, and give "
                                           "--output-varies if that does no harm",
                                           difference, workload->log));
}

bool runs_measure(struct runs *runs, struct workload *workload, double *cost, struct error *err)
{
    double counted = 0;
    if (runs->warms_up && !run_candidate(runs, workload, RUN_WARM_UP, &counted, err))
        return false;
    *cost = 0;
    for (unsigned i = 0; i < (runs->noisy ? NOISY_RUNS : 1); i++) {
        if (!run_candidate(runs, workload, RUN_NORMAL, &counted, err))
            return false;
        *cost = MAX(*cost, counted);
    }
    return true;
}

bool runs_time(struct runs *runs, struct workload *workload, bool is_default, struct error *err)
{
    if (!is_default)
        return run_candidate(runs, workload, RUN_TIMED, NULL, err);
    g_autofree char *difference = NULL;
    return run_checked(runs, workload, RUN_TIMED, NULL, &difference, err) &&
           (!difference ||
            error_set(err,
                      "it could not be timed, as the %s of LLVM's default build has changed since its "
                      "first runs; leave out what varies, or give --output-varies",
                      difference));
}
