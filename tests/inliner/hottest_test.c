/* The policy hottest, on datasets/tiny: main -> wrapper -> loop -> leaf, where only the last call is hot. */
#include "tests/support/awkward.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *inlined_by(const char *spec)
{
    return shell_ok("inlinesim run " TINY " --set hot-count=100 --policy %s --format json | "
                    "jq -j '[.decisions[] | select(.inlined) | .context] | join(\"; \")'",
                    spec);
}

Test(hottest, takes_the_chain_through_a_cold_wrapper)
{
    expect_contains(inlined_by("hottest"), "main:1 @ wrapper:1 @ loop:3 @ leaf");
    cr_expect_str_eq(inlined_by("priority"), "main:2 @ log; loop:3 @ leaf");
}

Test(hottest, a_large_depth_weight_keeps_to_single_calls)
{
    /* 1000 / 2^4 is under the hot count. */
    cr_expect_str_eq(inlined_by("hottest:depth-weight=4"), "loop:3 @ leaf");
    cr_expect_str_eq(inlined_by("hottest:max-depth=1"), "loop:3 @ leaf");
}

Test(hottest, a_chain_goes_in_whole_or_not_at_all)
{
    /* wrapper would grow from 12 to 12 + 20 + 18, and main from 10 to 58. */
    cr_expect_str_eq(inlined_by("hottest:growth-limit=1,limit-min=49"), "loop:3 @ leaf");
    cr_expect_str_eq(inlined_by("hottest:growth-limit=1,limit-min=50"),
                     "loop:3 @ leaf; wrapper:1 @ loop; wrapper:1 @ loop:3 @ leaf");
}

Test(hottest, takes_the_heaviest_of_very_many_targets)
{
    cr_expect_str_eq(shell_ok("inlinesim run %s --policy hottest --format remarks | cut -d\\' -f2",
                              profile_with_many_targets(50000)),
                     "t49999\nt49998\nt49997\n");
}
