#include "cli/confirm/timing.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

/* Where the default's tree waits while a candidate's is in the place that both were built for. */
#define SPARE "spare"
/* For one comparison. */
#define MOST_SECONDS 120.0
/* Starting the shell and the program takes a few milliseconds, which would hide a change in a shorter run. */
#define SHORTEST_RUN 0.02
/* Time can be the judge if a comparison can get its standard error down to this, which is half that of
 * instructions as a guide to time. */
#define STEADY_DEVIATION 0.008

static bool swap_trees(const struct workspace *workspace, struct error *err)
{
    g_autofree char *spare = workspace_path(workspace, SPARE),
                    *between = workspace_path(workspace, "between");
    return (!rename(spare, between) && !rename(workspace->build, spare) &&
            !rename(between, workspace->build)) ||
           error_at(err, workspace->build, 0, "cannot move this folder: %s", g_strerror(errno));
}

bool timing_set_aside(const struct workspace *workspace, struct error *err)
{
    return workspace_empty(workspace, SPARE, err) && swap_trees(workspace, err);
}

/* The trees are as they were afterwards, even on failure. */
static bool time_default(struct runs *runs, struct workload *usual, struct error *err)
{
    if (!swap_trees(usual->workspace, err))
        return false;
    bool ok = runs_time(runs, usual, true, err);
    return swap_trees(usual->workspace, err) && ok;
}

/* The order alternates, so that a drift of the machine favours neither. */
static bool time_pair(struct runs *runs, struct workload *usual, struct workload *other, unsigned number,
                      double *log_ratio, struct error *err)
{
    *log_ratio = 0;
    for (unsigned turn = 0; turn < 2; turn++) {
        bool is_default = turn == number % 2;
        bool ok = is_default && usual != other ? time_default(runs, usual, err)
                                               : runs_time(runs, other, usual == other, err);
        if (!ok)
            return false;
        *log_ratio += is_default ? -log(usual->seconds) : log(other->seconds);
    }
    return true;
}

bool timing_compare(struct runs *runs, struct workload *usual, struct workload *other, struct timing_aim aim,
                    struct time_change *time, struct error *err)
{
    double ratios[PAIRS_MOST];
    gint64 deadline = g_get_monotonic_time() + (gint64)(MOST_SECONDS * G_USEC_PER_SEC);
    unsigned done = 0;
    for (; done < aim.most_pairs &&
           !pairs_suffice(ratios, done, aim.turning_point, g_get_monotonic_time() > deadline);
         done++)
        if (!time_pair(runs, usual, other, done, &ratios[done], err))
            return false;
    *time = pairs_compare(ratios, done);
    return true;
}

bool timing_try(struct runs *runs, struct workload *usual, char **fault, struct error *err)
{
    struct time_change same;
    *fault = NULL;
    if (usual->seconds < SHORTEST_RUN) {
        *fault = g_strdup_printf("the workload takes under %.0f ms, which is too short to time",
                                 SHORTEST_RUN * 1000);
        return true;
    }
    if (!timing_compare(runs, usual, usual, (struct timing_aim){NAN, PAIRS_FIRST}, &same, err))
        return false;
    double most_pairs = CLAMP(MOST_SECONDS / (2 * usual->seconds), same.pairs, (double)PAIRS_MOST);
    if (time_change_deviation(same) * sqrt(same.pairs / most_pairs) > STEADY_DEVIATION)
        *fault = g_strdup_printf("the workload is too noisy to time: one build against itself gave %+.1f%% "
                                 "to %+.1f%% in %u pairs of runs",
                                 100 * expm1(same.low), 100 * expm1(same.high), same.pairs);
    return true;
}
