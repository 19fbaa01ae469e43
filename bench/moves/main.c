/*
 * time-moves PROFILE FACTS prints the CPU seconds that the search by call spends on one changed call: first
 * on pricing it from the trees, as it does for every move; then on an exact run with it, as it does for a
 * batch.
 */
#include "bench/fit/builds.h"
#include "inliner/plan/directives.h"
#include "sim/by_call/climb.h"
#include "sim/by_call/edits.h"

#include <omp.h>
#include <stdio.h>
#include <time.h>

enum { LISTINGS = 20, RUNS = 100 };

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static double time_pricing(const struct runner *runner)
{
    clock_t start = clock();
    double priced = 0;
    for (int i = 0; i < LISTINGS; i++) {
        g_auto(Trees) trees = trees_of(runner);
        g_auto(Moves) moves = moves_list(&trees, COST_TIME, NULL, false);
        priced += moves.all->len;
    }
    return seconds_since(start) / priced;
}

/* Of DirectiveArray: the directives of moves from all over the list. */
static GPtrArray *pick_edits(const struct climb *climb)
{
    GPtrArray *edits = g_ptr_array_new_with_free_func(array_unref);
    g_auto(Trees) trees = trees_of(climb->runner);
    g_auto(Moves) moves = moves_list(&trees, COST_TIME, NULL, false);
    for (size_t i = 0; i < RUNS && moves.all->len; i++) {
        g_ptr_array_add(edits, array_new(DirectiveArray));
        edit_for_move(&moves, &moves.all->at[i * moves.all->len / RUNS], climb->directives, edits->pdata[i]);
    }
    return edits;
}

static double time_running(struct climb *climb)
{
    g_autoptr(GPtrArray) edits = pick_edits(climb);
    clock_t start = clock();
    for (guint i = 0; i < edits->len; i++) {
        const DirectiveArray *directives = edits->pdata[i];
        climb_try(climb, directives->at, directives->len);
    }
    return seconds_since(start) / edits->len;
}

int main(int argc, char **argv)
{
    struct error err = {"usage: time-moves PROFILE FACTS"};
    omp_set_num_threads(1);
    g_autoptr(Testbed) testbed = argc == 3 ? testbed_load(argv[1], argv[2], &err) : NULL;
    if (!testbed) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_TOTALS;
    struct climb climb = {.runner = runner, .runs_left = SIZE_MAX};
    bool ok = climb_start(&climb, &testbed->usual_setting);
    if (ok) {
        double pricing = time_pricing(runner);
        printf("%g %g\n", pricing, time_running(&climb));
    }
    climb_clear(&climb);
    return !ok;
}
