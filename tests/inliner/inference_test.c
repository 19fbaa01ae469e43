/* Counts for the blocks that a profile has no record of. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* f's blocks have the probes 1 to 5, and the calls of blocks 1 to 3 have 6 to 8. Gives their counts. */
static const char *counts_of(const char *records, const char *jumps)
{
    g_autoptr(Testbed) testbed = testbed_of_modules(
        keep(g_strdup_printf("[f]:1600:800\n%s !CFGChecksum: 7\n", records)),
        keep(g_strdup_printf(
            "{'probes': true, 'functions': [{'name': 'f', 'size': 9, 'checksum': '7', 'jumps': [%s],"
            " 'blocks': [[1, 1], [2, 2], [2, 3], [2, 4], [2, 5]], 'calls': [{'callee': 'a', 'probe': 6, "
            "'block': 1},"
            " {'callee': 'b', 'probe': 7, 'block': 2}, {'callee': 'c', 'probe': 8, 'block': 3}]}]}",
            jumps)));
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    const struct site *sites = runner->plan->sites;
    return keep(g_strdup_printf("%u %u %u", sites[0].count, sites[1].count, sites[2].count));
}

/* Each of blocks 0 to 2 may skip to the end. */
#define LADDER "0, 1, 0, 4, 1, 2, 1, 4, 2, 3, 2, 4, 3, 4"
/* Block 0 goes to one of three. */
#define SWITCH "0, 1, 0, 2, 0, 3, 1, 4, 2, 4, 3, 4"

Test(inference, a_branch_that_nothing_decides_divides_the_flow_evenly)
{
    cr_expect_str_eq(counts_of(" 1: 800\n 5: 800\n", LADDER), "400 200 100");
}

Test(inference, a_block_takes_what_its_neighbours_leave)
{
    cr_expect_str_eq(counts_of(" 1: 800\n 2: 500\n 3: 0\n 5: 800\n", SWITCH), "500 0 300");
    cr_expect_str_eq(counts_of(" 1: 800\n 2: 500\n 5: 800\n", SWITCH), "500 150 150");
}

Test(inference, nothing_flows_past_a_block_that_never_ran)
{
    cr_expect_str_eq(counts_of(" 1: 800\n 2: 0\n 5: 800\n", LADDER), "0 0 0");
}

Test(inference, facts_without_jumps_infer_nothing)
{
    cr_expect_str_eq(counts_of(" 1: 800\n 5: 800\n", ""), "0 0 0");
}
