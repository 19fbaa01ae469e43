#include "cli/confirm/timing.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

/*
 * A build runs only at the path that it was made for. So the default's tree is parked in this folder, and
 * swapped in for each of its runs.
 */
#define PARKED "spare"
/* The time limit of one comparison. */
#define MOST_SECONDS 120.0
/* Starting the shell and the program takes a few milliseconds, which would hide a change in a shorter run. */
#define SHORTEST_RUN 0.02
/*
 * Builds are judged by time only if a comparison can get its standard error down to this. That is half the
 * error of using instructions to predict time.
 */
#define STEADY_DEVIATION 0.008

static bool swap_trees(const struct workspace *workspace, struct error *err)
{
    g_autofree char *parked = workspace_path(workspace, PARKED),
                    *between = workspace_path(workspace, "between");
    return (!rename(parked, between) && !rename(workspace->build, parked) &&
            !rename(between, workspace->build)) ||
           error_at(err, workspace->build, 0, "cannot move this folder: %s", g_strerror(errno));
}

bool timing_set_aside(const struct workspace *workspace, struct error *err)
{
    return workspace_empty(workspace, PARKED, err) && swap_trees(workspace, err);
}

/* The trees are swapped back afterwards, even on failure. */
static bool time_default(struct runs *runs, struct workload *reference, struct error *err)
{
    if (!swap_trees(reference->workspace, err))
        return false;
    bool ok = runs_time(runs, reference, true, err);
    return swap_trees(reference->workspace, err) && ok;
}

/* The logarithms of the candidate's time over the default's, pair by pair. */
struct ratios {
    double mean[PAIRS_MOST];
    double of[MOST_WORKLOADS][PAIRS_MOST];
};

/* The order alternates, so that a drift of the machine favours neither. */
static bool time_pair(struct runs *runs, struct workload *reference, struct workload *candidate,
                      unsigned number, struct ratios *ratios, struct error *err)
{
    const struct workload_commands *commands = reference->commands;
    for (unsigned turn = 0; turn < 2; turn++) {
        bool is_default = turn == number % 2;
        bool ok = is_default && reference != candidate
                      ? time_default(runs, reference, err)
                      : runs_time(runs, candidate, reference == candidate, err);
        if (!ok)
            return false;
        for (unsigned i = 0; i < workload_count(commands); i++) {
            double term = is_default ? -log(reference->seconds_of[i]) : log(candidate->seconds_of[i]);
            ratios->of[i][number] += term;
            ratios->mean[number] += workloads_share(&commands->names, i) * term;
        }
    }
    return true;
}

bool timing_compare(struct runs *runs, struct workload *reference, struct workload *candidate,
                    struct timing_aim aim, struct measurement *measured, struct error *err)
{
    struct ratios ratios = {0};
    gint64 deadline = g_get_monotonic_time() + (gint64)(MOST_SECONDS * G_USEC_PER_SEC);
    unsigned done = 0;
    for (; done < aim.most_pairs &&
           !pairs_suffice(ratios.mean, done, aim.turning_point, g_get_monotonic_time() > deadline);
         done++)
        if (!time_pair(runs, reference, candidate, done, &ratios, err))
            return false;
    measured->time = pairs_compare(ratios.mean, done);
    for (unsigned i = 0; i < reference->commands->names.len; i++)
        measured->workloads[i].time = pairs_compare(ratios.of[i], done);
    return true;
}

bool timing_start(struct runs *runs, struct workload *reference, double *seconds, char **fault,
                  struct error *err)
{
    const struct named_workloads *names = &reference->commands->names;
    *fault = NULL;
    /* The runs that learn what to expect are traced, so it takes one more to know the time. */
    if (!runs_measure_default(runs, reference, seconds, err) ||
        (runs->watch && !runs_time(runs, reference, true, err)))
        return false;
    *seconds = workloads_mean(names, reference->seconds_of);
    for (unsigned i = 0; i < workload_count(reference->commands); i++) {
        if (reference->seconds_of[i] >= SHORTEST_RUN)
            continue;
        *fault = g_strdup_printf("the workload %s%stakes under %.0f ms, which is too short to time",
                                 names->at[i].name, names->len ? " " : "", SHORTEST_RUN * 1000);
        return true;
    }
    struct measurement measured;
    if (!timing_compare(runs, reference, reference, (struct timing_aim){NAN, PAIRS_FIRST}, &measured, err))
        return false;
    const struct time_change same = measured.time;
    double most_pairs = CLAMP(MOST_SECONDS / (2 * reference->seconds), same.pairs, (double)PAIRS_MOST);
    if (time_change_deviation(same) * sqrt(same.pairs / most_pairs) > STEADY_DEVIATION)
        *fault = g_strdup_printf("the workload is too noisy to time: one build against itself gave %+.1f%% "
                                 "to %+.1f%% in %u pairs of runs",
                                 100 * expm1(same.low), 100 * expm1(same.high), same.pairs);
    return true;
}
