/* Every built-in policy, and a plugin, under every command that takes one. */
#include "inliner/policy.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* $P is the policy, and $I the inputs. Each line must succeed and print something. */
static const char *const lines[] = {
    "bound $I --policy $P",
    "calibrate $I --policy $P --measured 300 -o $T/calibration",
    "compare $I --policy $P --policy none --score-on ${I%% *}",
    "diff $I --policy none --policy $P",
    "dot $I --policy $P",
    "explain $I --policy $P '*'",
    "export $I --policy $P --out $T/plan",
    "features $I --policy $P",
    ("layout tests/samples/sections-v1.txt --program $T/paper --profile datasets/tiny/profile.prof "
     "--facts datasets/tiny/facts.json --policy $P"),
    "notebook $I --policy $P -o $T/study && cat $T/study/*.csv",
    "policies $P",
    "report $I --policy $P",
    "run $I --policy $P --format json",
    "show $I --policy $P",
    "stability $I --policy $P --resamples 2",
    "sweep $I --policy $P --vary hot-count=1,100",
    "tune $I --policy $P --goal size --points 10 --out $T/tuned",
    /* A policy agrees with its own remarks. */
    "verify $I --policy $P --threshold 100 --remarks <(inlinesim run $I --policy $P --format remarks)",
};

static void run_every_command(const char *policy, const char *inputs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        struct output output = shell("P=%s I='%s'; inlinesim %s", policy, inputs, lines[i]);
        bool idle = (g_str_equal(policy, "none") || g_str_equal(policy, "listed")) &&
                    strstr(output.err, "neither side inlined");
        cr_expect((!output.status || idle) && *output.out, "%s: %s: status %d\n%s", policy, lines[i],
                  output.status, output.err);
    }
}

static void build_paper(void)
{
    shell_ok("clang-19 --target=x86_64-linux-gnu -nostdlib -static -fuse-ld=lld -Wl,-e,0 "
             "tests/layout/paper.s -o $T/paper");
}

Test(every_policy, runs_under_every_command)
{
    shell_ok("sed -n '/^```c$/,/^```$/{/^```/!p}' docs/writing-a-policy.md | cc -x c -Iinclude -shared -fPIC "
             "- -o $T/mine.so");
    build_paper();
    for (const struct policy *const *policy = policies; *policy; policy++)
        run_every_command((*policy)->name, TINY);
    run_every_command("$T/mine.so", TINY);
}

Test(every_policy, each_kind_runs_under_every_command_with_lto)
{
    static const char inputs[] = "datasets/mawk/cs.afdo.gz --program datasets/mawk/O3-facts.json.gz";
    build_paper();
    run_every_command("llvm", inputs);
    run_every_command("cluster:lto=full", inputs);
}

Test(every_policy, no_command_is_left_out)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(names, "%.*s\n", (int)strcspn(lines[i], " "), lines[i]);
    cr_expect_str_eq(
        keep(g_string_free(names, FALSE)),
        shell_ok("for name in $(basename -s .c cli/commands/*.c | sort); do"
                 "  if [[ $(inlinesim $name --help) = *--policy=* ]]; then echo $name; fi; done"));
}
