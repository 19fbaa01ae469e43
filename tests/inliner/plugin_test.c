/* Policies in shared objects, built as the manual says. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define EXAMPLE "sed -n '/^```c$/,/^```$/{/^```/!p}' docs/writing-a-policy.md"
#define CONTEXTS " --format json | jq -j '[.decisions[] | select(.inlined) | .context] | join(\"; \")'"

/* Builds the manual's example as $T/mine.so, after a sed script. */
static void build_example(const char *compiler, const char *edit)
{
    shell_ok(EXAMPLE " | sed -e '%s' | %s -Iinclude -shared -fPIC - -o $T/mine.so", edit, compiler);
}

Test(plugin, the_example_works_in_c_and_cpp)
{
    const char *compilers[] = {"cc -x c -std=c99 -pedantic -Wall -Wextra -Werror",
                               "c++ -x c++ -fvisibility=hidden -pedantic -Wall -Wextra -Werror"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        build_example(compilers[i], "");
        /* leaf removes 1000 / 18 calls for each instruction, and log 10 / 6. */
        cr_expect_str_eq(shell_ok("inlinesim run " TINY " --policy $T/mine.so" CONTEXTS), "loop:3 @ leaf");
        cr_expect_str_eq(shell_ok("inlinesim run " TINY " --policy $T/mine.so:price=1" CONTEXTS),
                         "loop:3 @ leaf; main:2 @ log");
    }
}

Test(plugin, is_found_by_its_path_and_takes_its_own_parameters)
{
    build_example("cc -x c", "");
    expect_contains(shell_ok("cd $T && inlinesim policies mine.so"), "price=10");
    shell_ok("mkdir $T/a:b && cp $T/mine.so $T/a:b");
    cr_expect_str_eq(shell_ok("inlinesim compare " TINY
                              " --policy $T/a:b/mine.so:price=1 --policy $T/mine.so "
                              "--format json | jq -c '[.results[].calls_removed]'"),
                     "[1010,1000]\n");
    cr_expect_str_eq(shell_ok("inlinesim sweep " TINY " --policy $T/mine.so --vary price=1,10,100 --jobs 2 "
                              "--format csv | cut -d, -f1,2"),
                     "price,inlined\n1,2\n10,1\n100,0\n");
}

Test(plugin, version_1_still_works)
{
    shell_ok("cc -shared -fPIC tests/samples/plugin-v1.c -o $T/old.so");
    cr_expect_str_eq(shell_ok("inlinesim run " TINY " --policy $T/old.so" CONTEXTS), "main:2 @ log");
    struct output result = shell("inlinesim run " TINY " --policy $T/old.so:take=4");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "asked for candidate 4, and there is none");
}

Test(plugin, a_bad_one_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"s/INLINESIM_PLUGIN_VERSION/7/", "built for version 7"},
        {"s/policy inlinesim_plugin/policy other/", "does not define the symbol inlinesim_plugin"},
        {"s/1, choose/1, NULL/", "no run function"},
        {"s/params, 1,/params, 33,/", "the limit is 32"},
        {"s/\"price\"/\"max-bloat\"/", "\"max-bloat\" already"},
        {"s/\"price\"/\"a=b\"/", "needs a name"},
        {"s/10, 0.001/0, 0.001/", "starts at 0"},
        {"s/return NULL/return \"no model\"/", "mine.so: no model"},
        {"s/return NULL/extern char *absent(void); return absent()/", "absent"},
        {"s/INLINESIM_GROWTH/99/", "asked for feature 99"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        build_example("cc -x c", cases[i][0]);
        struct output result = shell("inlinesim run " TINY " --policy $T/mine.so");
        cr_expect_eq(result.status, 1, "%s", cases[i][0]);
        cr_expect_str_empty(result.out);
        expect_contains(result.err, cases[i][1]);
    }
    expect_contains(shell("inlinesim run " TINY " --policy ./Makefile").err, "cannot be loaded");
    expect_contains(shell("inlinesim run " TINY " --policy nowhere.so").err, "no such file");
}

Test(plugin, policies_lists_each_with_its_parameters)
{
    cr_expect_str_eq(shell_ok("inlinesim policies --format json | jq -j '[.policies[].name] | join(\" \")'"),
                     "llvm none replay priority hottest preinliner module gcc go knapsack cluster listed");
    expect_contains(shell_ok("inlinesim policies module"), "(size, cost, cost-benefit)");
    cr_expect_eq(shell("inlinesim policies clutser").status, 2);
}
