/* Runs the `sh` blocks of the tutorial and the README's inlinesim commands, and checks the manual's lists. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define SH_BLOCKS "sed -n '/^```sh$/,/^```$/{/^```/!p}' "
#define JOINED " | sed ':more; /\\\\$/{N; s/\\\\\\n//; b more}'"

/* The build under test is at build/, and what the commands write stays out of the real checkout. */
static void run_in_a_checkout(const char *script)
{
    shell_ok("mkdir $T/checkout && ln -s $PWD/{datasets,examples,include} $T/checkout && "
             "mkdir $T/checkout/build && ln -s $INLINESIM $T/checkout/build && cd $T/checkout && "
             "unset CFLAGS LDFLAGS MAKEFLAGS && TMPDIR=$T bash -e -o pipefail %s >$T/output",
             scratch_file("script", script));
}

Test(manual, the_commands_of_the_readme_and_quickstart_run)
{
    skip_if_sanitized();
    const char *commands =
        shell_ok("(cat quickstart; " SH_BLOCKS "README.md)" JOINED " | grep ^build/inlinesim");
    run_in_a_checkout(commands);
    expect_contains(shell_ok("cat $T/output"), "speed-up");
}

static json_int_t text_bytes(const char *binary)
{
    return g_ascii_strtoll(
        shell_ok("size -A $T/tmp.*/%s | awk '/^\\.text/ {sum += $2} END {print sum}'", binary), NULL, 10);
}

/* That the winner is no larger would show nothing, since tune can always return the default. */
Test(manual, the_tutorial_ends_with_the_builds_that_tune_measured)
{
    skip_if_sanitized();
    run_in_a_checkout(
        shell_ok(SH_BLOCKS "docs/tutorial.md | sed '/^inlinesim tune/s/$/ --builds 2 --points 40/'"));
    const json_t *sizes =
        shell_json("jq '{winner: .result.measured.size, usual: .builds[0].measured.size,"
                   " least: [.builds[1:][].measured.size | numbers] | min}' $T/tmp.*/tuned/tune.json");
    json_int_t usual = json_integer_value(json_object_get(sizes, "usual")),
               least = json_integer_value(json_object_get(sizes, "least"));
    cr_expect_eq(g_ascii_strtoll(shell_ok("jq .binary.text_bytes $T/tmp.*/study/verify.json"), NULL, 10),
                 usual);
    cr_expect_eq(text_bytes("release/app"), json_integer_value(json_object_get(sizes, "winner")));
    cr_expect(least > 0 && least < usual, "no candidate's flags made the build smaller");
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
