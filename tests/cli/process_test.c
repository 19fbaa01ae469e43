/* What every command that inlinesim runs has in common: its input, and its end. --confirm stands for them
 * all. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define TUNE "inlinesim tune " DATASET("stb") " --points 10 -j 1 --goal size --builds 2 --out $T/out "

/* It leaves its own session, ignores SIGTERM, and holds a lock on $T/alive for as long as it lives. */
#define DAEMON                                                                                               \
    "(setsid flock -n $T/alive sh -c \"trap \\\"\\\" TERM; touch $T/up; sleep 600\" &) >/dev/null 2>&1; "    \
    "until test -e $T/up; do sleep 0.01; done; "
#define ONCE_UP "until test -e $T/up; do sleep 0.01; done; "

Test(process, no_child_outlives_a_killed_command)
{
    static const char *const kills[] = {"kill -9 $!", "kill -9 -- -$!", "kill $!"};
    for (size_t i = 0; i < G_N_ELEMENTS(kills); i++)
        cr_expect_eq(shell("rm -rf $T/up $T/out; set -m; " TUNE "--confirm '" DAEMON "sleep 600' & " ONCE_UP
                           "! flock -n $T/alive true && %s && flock -w 60 $T/alive true",
                           kills[i])
                         .status,
                     0, "%s", kills[i]);
}

Test(process, a_builds_daemon_serves_the_next_build_and_ends_with_inlinesim)
{
    shell_ok(TUNE "--confirm '" DAEMON "sleep 0.1; flock -n $T/alive true || echo >>$T/served; echo 1 1' && "
                  "flock -n $T/alive true");
    cr_expect_str_eq(shell_ok("wc -l <$T/served"), "2\n");
}

Test(process, a_command_gets_no_other_descriptor_and_no_ignored_sigpipe)
{
    shell_ok("trap '' PIPE; " TUNE "--confirm 'test -e /proc/self/fd/9; echo $? >$T/got; "
             "sh -c \"kill -PIPE \\$\\$\"; echo $? >>$T/got; echo 1 1' 9>$T/held");
    cr_expect_str_eq(shell_ok("xargs <$T/got"), "1 141\n");
}

Test(process, a_tool_dies_with_inlinesim)
{
    scratch_file("clang", "#!/bin/sh\nexec 9>$T/alive; flock 9; touch $T/up; exec sleep 600\n");
    shell_ok(
        "chmod +x $T/clang; cd $T; TMPDIR=$T CC=$T/clang inlinesim record --build true --binary a --run x "
        "--out study & " ONCE_UP "kill -9 $! && flock -w 60 $T/alive true");
}

Test(process, a_file_on_standard_input_reaches_every_run_from_one_place)
{
    scratch_file("input", "taken\nfirst\nsecond\n");
    static const char *const ways[] = {"", "--parallel 2", "--launcher env"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        cr_expect_str_eq(
            shell_ok("rm -f $T/got; { read -r _; " TUNE
                     "%s --confirm 'xargs >>$T/got; echo 1 1' >/dev/null; cat $T/got -; } <$T/input",
                     ways[i]),
            "first second\nfirst second\nfirst\nsecond\n");
}

/* The pipe stays open, so whoever read it to its end would hang. The launcher reads its input as srun does.
 */
Test(process, a_pipe_is_left_alone_and_refused_only_if_it_is_read)
{
    scratch_file("eager", "cat | \"$@\"\n");
    shell_ok("mkfifo $T/pipe");
    static const char *const ways[] = {"", "--launcher 'sh $T/eager'"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        const char *tune = keep(g_strconcat("exec <>$T/pipe; echo ours >$T/pipe; " TUNE, ways[i], NULL));
        cr_expect_str_eq(shell_ok("%s --confirm 'echo 1 1' >/dev/null && head -n 1", tune), "ours\n");
        struct output refused = shell("%s --confirm 'cat; echo 1 1'; echo $?; head -n 1", tune);
        cr_expect_str_eq(refused.out, "1\nours\n");
        expect_contains(refused.err, "it reads standard input, and inlinesim's is a pipe");
        cr_expect(!strstr(refused.err, "build 2"));
    }
    shell_ok("true | { cat; " TUNE "--confirm 'cat; echo 1 1'; }");
}
