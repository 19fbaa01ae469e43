/* Stack frames after inlining: on paper, as a property of every policy, and in real builds. */
#include "inliner/pipeline/frames.h"
#include "inliner/plan/stack.h"
#include "sim/analysis/stack_use.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* main (100 bytes) calls left (1000) and right (600), and right calls deep (500, and 50 of registers) and
 * apart (2000). */
#define BODY(name, locals, frame, more)                                                                      \
    "{'name': '" name "', 'size': 5, 'stack_bytes': " #locals ", 'frame_bytes': " #frame more "}"
#define CALLS(first, second)                                                                                 \
    ", 'calls': [{'callee': '" first "', 'offset': 1}, {'callee': '" second "', 'offset': 2}]"
static const char functions[] =
    BODY("main", 100, 100, CALLS("left", "right")) "," BODY("left", 1000, 1000, "") "," BODY(
        "right", 600, 600, CALLS("deep", "apart")) "," BODY("deep", 500, 550,
                                                            "") "," BODY("apart", 2000, 2000,
                                                                         ", 'attributes': ['noinline']");
static const char profile[] =
    "[main]:9:1\n 1: 9 left:9\n 2: 9 right:9\n[main:1 @ left]:9:9\n 0: 9\n"
    "[main:2 @ right]:9:9\n 1: 9 deep:9\n 2: 9 apart:9\n[main:2 @ right:1 @ deep]:9:9\n 0: 9\n"
    "[main:2 @ right:2 @ apart]:9:9\n 0: 9\n";

/* Takes the parts. */
static const char *named(const struct runner *runner, StackPartArray *parts)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++)
        g_string_append_printf(text, "%s=%.0f ", plan_facts(runner->plan, parts->at[i].function)->name,
                               parts->at[i].bytes);
    array_unref(parts);
    return keep(g_strchomp(g_string_free(text, FALSE)));
}

Test(stack, copies_side_by_side_share_their_slots_and_nested_ones_add_up)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm:hot-count=1");
    double deep = round(500 + (50 * SPILL_SHARE));
    cr_expect_eq(stack_frame_bytes(runner, 0), 100 + 600 + deep);
    cr_expect_str_eq(named(runner, stack_frame_parts(runner, 0)),
                     keep(g_strdup_printf("right=600 deep=%.0f", deep)));
    cr_expect_str_eq(named(runner, stack_deepest(runner)),
                     keep(g_strdup_printf("main=%.0f apart=2008", 708 + deep)));
    run_spec(runner, "none:cleanup=0");
    cr_expect_str_eq(named(runner, stack_deepest(runner)), "main=108 right=608 apart=2008");
}

Test(stack, max_frame_refuses_only_the_copies_that_pass_it)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm:hot-count=1,max-frame=1100");
    cr_expect_str_eq(named(runner, stack_frame_parts(runner, 0)), "left=1000");
    run_spec(runner, "llvm:hot-count=1,max-frame=1099");
    cr_expect_str_eq(named(runner, stack_frame_parts(runner, 0)), "right=600");
    run_spec(runner, "llvm:hot-count=1,max-frame=99");
    cr_expect_eq(stack_frame_bytes(runner, 0), 100);
}

Test(stack, every_policy_keeps_to_max_frame)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("mawk");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    cr_expect_neq(pipeline_worst_frame(runner->pipeline, 128), NONE);
    for (const struct policy *const *policy = policies; *policy; policy++) {
        for (int full = 0; full < 2; full++) {
            run_spec(runner, keep(g_strdup_printf("%s:max-frame=128,lto=%s", (*policy)->name,
                                                  full ? "full" : "none")));
            /* At a link, a marked callee may bring along marks of its own. */
            uint32_t worst = pipeline_worst_frame(runner->pipeline, 128);
            cr_expect(worst == NONE || (full && stack_frame_bytes(runner, worst) <= 160), "%s, %d",
                      (*policy)->name, full);
        }
    }
}

#define CLANG "clang-19 -O2 -w -gline-tables-only "
#define DUMP "-fprofile-sample-use=p -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=ir "

static void write_sources(void)
{
    scratch_file("a.c", "void left(void), right(void);\nint main(void) {\n left();\n right(); }\n");
    scratch_file("b.c", "void use(char *);\nstatic void deep(void) { char b[512]; use(b); }\n"
                        "void left(void) { char b[1024]; use(b); }\n"
                        "void right(void) { char b[768]; use(b);\n deep(); use(b); }\n");
    scratch_file("c.c", "void use(char *p) { *p = 0; }\n");
    scratch_file(
        "p",
        "main:3000:1\n 1: left:1000\n  0: 1000\n 2: right:2000\n  0: 1000\n  1: deep:1000\n   0: 1000\n");
}

/* The largest, in hundreds of bytes. */
static long real_frame(const char *flags)
{
    return strtol(shell_ok("cd $T && " CLANG
                           "-flto=thin -fuse-ld=lld -Wl,-mllvm,-stack-size-section %s a.c b.c c.o && "
                           "llvm-readelf-19 --stack-sizes a.out | awk '$1 + 0 > most {most = $1} END {print "
                           "int(most / 100)}'",
                           flags),
                  NULL, 10);
}

Test(stack, a_real_thinlto_build_has_the_estimated_frame_and_keeps_to_the_limit)
{
    write_sources();
    shell_ok("cd $T && clang-19 -c c.c && " CLANG DUMP
             "-flto=thin -c a.c b.c && inlinesim import ir -o facts");
    cr_expect_eq(real_frame("-fprofile-sample-use=p"), 12);
    cr_expect_str_eq(shell_ok("cd $T && inlinesim run p --program facts --format json | jq -c '.functions[] "
                              "| select(.name == \"main\") | "
                              "[(.stack_bytes / 100 | floor), .stack_from[].name]'"),
                     "[12,\"right\",\"deep\"]\n");
    expect_contains(shell_ok("cd $T && inlinesim explain p --program facts main"), "from right, 5");
    expect_contains(shell_ok("cd $T && inlinesim diff p --program facts --set max-frame=1100"),
                    "deepest context: 2342 bytes, then 1");
    shell_ok("cd $T && inlinesim export p --program facts --set max-frame=1100 --out plan && "
             "inlinesim tune p --program facts --set max-frame=1100 --goal size --tolerance 900 --points 10 "
             "--out tuned");
    cr_expect_eq(real_frame("@plan/clang.flags @plan/link.flags"), 10);
    cr_expect_eq(real_frame("@tuned/clang.flags @tuned/link.flags"), 10);
}

Test(stack, a_limit_that_cannot_be_kept_gets_a_warning)
{
    scratch_file("a.c", "void use(char *);\n__attribute__((always_inline)) void big(void) { char b[900]; "
                        "use(b); }\nint main(void) { big(); }\n");
    scratch_file("p", "main:10:1\n 0: 10\n");
    expect_contains(
        shell("cd $T && " CLANG DUMP "-c a.c && inlinesim run p --program ir --set max-frame=500").err,
        "frame of main past max-frame");
}
