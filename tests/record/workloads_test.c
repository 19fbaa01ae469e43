/* Several workloads in one study, and in one run of `tune`. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define BOTH                                                                                                 \
    "--workload table:3 --run '$INLINESIM_RUN indirect 40000' --workload deep --run '$INLINESIM_RUN "        \
    "recursion 3000' "

/* The samples of a profile's contexts that have this function in them. */
static double samples(const char *profile, const char *function)
{
    return strtod(
        shell_ok("inlinesim convert $T/%s | awk -F : '/^\\[.*%s/ {n += $(NF - 1)} END {print n + 0}'",
                 profile, function),
        NULL);
}

Test(workloads, a_weight_is_a_share_of_the_profile_however_long_the_run)
{
    shell_ok(COPY_JOBS RECORD_JOBS BOTH);
    cr_expect_float_eq(samples("study", "indirect") / samples("study", "descend"), 3, 0.01);
    cr_expect_eq(samples("study/workload-deep.afdo", "indirect"), 0);
    cr_expect_str_eq(shell_ok("jq -c '[.workloads[] | .name, .weight + 0]' $T/study/study.json"),
                     "[\"table\",3,\"deep\",1]\n");

    /* Only `deep` runs the function that this plan changes. */
    scratch_file("calls.txt", "minsize descend\n");
    shell_ok(IN_SCRATCH
             "inlinesim compare study --policy llvm --policy llvm:vetoes=calls.txt --format json | "
             "jq -e '[.. | .workloads? // empty][-1] | debug | "
             ".[0].instructions_change == 0 and .[1].instructions_change > 0.01'");
    expect_contains(shell_ok(IN_SCRATCH "inlinesim compare study --policy llvm --policy none --format csv"),
                    ",time_change_table,time_change_deep");
}

Test(workloads, tune_measures_each_and_judges_by_their_weighted_mean)
{
    shell_ok(COPY_JOBS RECORD_JOBS BOTH);
    expect_contains(
        shell_ok(IN_SCRATCH WITHOUT_QEMU QUICK_TUNE "--builds 2 --tolerance 10000 --cost time " BOTH),
        "The measured change of time on each workload");
    shell_ok("jq -e '.builds[1] | debug | [.workloads[].name] == [\"table\", \"deep\"]' "
             "$T/tuned/tune.json");
    if (qemu_has_plugins())
        shell_ok(IN_SCRATCH QUICK_TUNE "--builds 2 --tolerance 10000 --cost instructions " BOTH
                                       "&& jq -e '.builds[1] | debug | (.workloads | "
                                       "map(.instructions_change + 1)) as [$table, $deep] | "
                                       "$table != $deep and (pow($table; 0.75) * pow($deep; 0.25) - 1 - "
                                       ".measured.cost_change | fabs) < 1e-6' tuned/tune.json");
}

Test(workloads, each_mistake_is_named)
{
    static const char *const cases[][2] = {
        {"--run a --workload b --run b", "goes before the --run"},
        {"--workload a --workload b --run b", "give a --run after --workload a"},
        {"--workload a --run a --workload a --run b", "two workloads are named a"},
        {"--workload a:0 --run a", "weight"},
        {"--workload a:x --run a", "weight"},
        {"--workload ../a --run a", "name"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output result = shell(IN_SCRATCH RECORD_JOBS "%s", cases[i][0]);
        cr_expect_eq(result.status, 2, "%s", cases[i][0]);
        expect_contains(result.err, cases[i][1]);
    }
}
