/* Runs the commands that the manual shows. A block marked `sh` is run; one marked `console` is not. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define SH_BLOCKS "sed -n '/^```sh$/,/^```$/{/^```/!p}' "
#define JOINED " | sed ':more; /\\\\$/{N; s/\\\\\\n//; b more}'"

/* The build under test is at build/, and what the commands write stays out of the real checkout. */
static void run_in_a_checkout(const char *script)
{
    shell_ok("mkdir $T/checkout && ln -s $PWD/{datasets,examples,include} $T/checkout && "
             "mkdir $T/checkout/build && ln -s $INLINESIM $T/checkout/build && cd $T/checkout && "
             "TMPDIR=$T bash -e -o pipefail %s >$T/output",
             scratch_file("script", script));
}

Test(manual, the_commands_of_the_readme_and_quickstart_run)
{
    const char *commands =
        shell_ok("(cat quickstart; " SH_BLOCKS "README.md)" JOINED " | grep ^build/inlinesim");
    run_in_a_checkout(commands);
    expect_contains(shell_ok("cat $T/output"), "speed-up");
}

Test(manual, the_tutorial_ends_with_a_build_that_is_no_larger)
{
    run_in_a_checkout(shell_ok(SH_BLOCKS "docs/tutorial.md"));
    cr_expect_str_eq(
        shell_ok("size -A $T/tmp.*/app.{default,tuned} | "
                 "awk '/:$/ {n++} /^\\.text/ {sum[n] += $2} END {print (sum[2] && sum[2] <= sum[1])}'"),
        "1\n");
}

Test(manual, lists_every_command)
{
    cr_expect_str_eq(
        shell_ok(
            "sed -n 's/^| `\\([a-z]*\\) .*/\\1/p; s/^| `\\([a-z]*\\)`.*/\\1/p' docs/commands.md | sort -u"),
        shell_ok("inlinesim --help | sed -n 's/^  \\([a-z]*\\)   *[^ ].*/\\1/p' | sort"));
}

Test(manual, links_lead_to_files)
{
    cr_expect_str_empty(
        shell_ok("for page in README.md docs/*.md datasets/*.md; do [ -e $page ] || continue; "
                 "  for link in $(grep -oP '\\]\\(\\K[^)#: ]+(?=[)#])' $page); do "
                 "    [ -e $(dirname $page)/$link ] || echo $page: $link; done; done"));
}
