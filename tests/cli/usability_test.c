/* What every command owes its user: help, suggestions, and output that suits where it goes. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

Test(usability, every_command_has_help_with_an_example)
{
    g_auto(GStrv) names = g_strsplit(
        shell_ok("inlinesim --help | sed -n 's/^  \\([a-z]*\\)   *[^ ].*/\\1/p' | sort | xargs echo -n"), " ",
        -1);
    g_autofree char *listed = g_strjoinv(".c ", names);
    cr_assert_str_eq(keep(g_strconcat(listed, ".c\n", NULL)), shell_ok("ls cli/commands | sort | xargs"));
    for (char **name = names; *name; name++) {
        const char *help = shell_ok("inlinesim %s --help", *name);
        const char *example = strstr(help, "\nExample");
        cr_expect(example && strstr(example, keep(g_strconcat("inlinesim ", *name, NULL))), "%s", help);
        cr_expect_str_eq(shell_ok("inlinesim help %s", *name), help);
        cr_expect_eq(shell("inlinesim %s --no-such-option", *name).status, 2, "%s", *name);
    }
    cr_expect(g_regex_match_simple("^inlinesim \\d+\\.\\d+\\.\\d+$", shell_ok("inlinesim --version"), 0, 0));
}

Test(usability, a_mistyped_word_gets_the_nearest)
{
    static const char *const cases[][2] = {{"reprot", "\"report\""},
                                           {"help swep", "\"sweep\""},
                                           {"--verison", "\"--version\""},
                                           {"run " TINY " --policy priorty", "\"priority\""},
                                           {"run " TINY " --set hot-precentile=9", "\"hot-percentile\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("inlinesim %s", cases[i][0]);
        cr_expect_eq(output.status, 2);
        expect_contains(output.err, cases[i][1]);
    }
}

Test(usability, output_that_cannot_be_written_is_an_error)
{
    static const char *const cases[] = {"--help", "--version", ("run " TINY),
                                        ("run " DATASET("stb") " --format json")};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(shell("inlinesim %s >/dev/full", cases[i]).status, 1, "%s", cases[i]);
}

/* The table of decisions, as a terminal of 80 columns gets it. */
static const char *on_terminal(const char *environment)
{
    return shell_ok(
        "SHELL=/bin/sh script -qec 'stty cols 80; env -u NO_COLOR TERM=xterm %s inlinesim run " DATASET(
            "stb") "' /dev/null </dev/null | tr -d '\\r' | sed -n '/threshold/,$p'",
        environment);
}

Test(usability, tables_fit_the_terminal_and_colour_respects_pipes_and_no_color)
{
    expect_contains(on_terminal(""), "\033[");
    cr_expect_null(strchr(shell_ok("inlinesim run " TINY), '\033'));
    const char *plain = on_terminal("NO_COLOR=1");
    cr_expect_null(strchr(plain, '\033'));
    expect_contains(plain, "stbi");
    cr_expect_not(g_regex_match_simple(".{81}", plain, 0, 0), "%s", plain);
}

/* The profile's pipe stays empty until the progress has been seen. */
Test(usability, a_long_command_shows_progress_on_a_terminal_and_erases_it)
{
    const char *screen = shell_ok("d=$(mktemp -d) && mkfifo $d/in && touch $d/screen && "
                                  "{ { until grep -q 'so far' $d/screen; do sleep 0.1; done; cat "
                                  "datasets/tiny/profile.prof; } >$d/in & } && "
                                  "SHELL=/bin/sh script -qefc \"inlinesim explain - --program "
                                  "datasets/tiny/facts.json leaf <$d/in\" $d/screen "
                                  "</dev/null; rm -r $d");
    expect_contains(screen, "\rloading, 0:0");
    const char *erased = g_strrstr(screen, "\r\033[K");
    cr_assert_not_null(erased, "%s", screen);
    expect_contains(erased, "loop:3 @ leaf");
    cr_expect_null(strstr(erased, "so far"));
}
