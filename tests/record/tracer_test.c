/* The program that lists what a workload writes, and how its processes end. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define TRACE "mkdir -p $T/lists $T/work && cd $T/work && ${INLINESIM}-tracer $T/lists "

Test(tracer, lists_the_files_that_are_written_and_no_others)
{
    shell_ok(TRACE
             "sh -c 'echo a >new; cat /etc/passwd >/dev/null; echo >/dev/stderr; mkdir in; mv new in/moved; "
             "(cd in && ln moved linked)'");
    cr_expect_str_eq(
        shell_ok("cd $T/work && xargs -0 realpath --relative-to=. <../lists/written | grep -vx in | uniq"),
        "new\nin/moved\nin/linked\n");
}

Test(tracer, lists_exits_and_crashes_but_not_what_is_stopped_from_outside)
{
    struct output result = shell(
        TRACE "sh -c '(exit 3) | (exit 4); sh -c \"kill -SEGV \\$\\$\"; sleep 60 & kill $!; wait; exit 5'");
    cr_expect_eq(result.status, 5);
    cr_expect_str_eq(shell_ok("od -An -tu1 -w1 $T/lists/statuses | sort -n | xargs"), "3 4 5 139\n");
}

Test(tracer, the_program_keeps_its_process_and_can_be_stopped_and_continued)
{
    shell_ok("mkfifo $T/ready; { " TRACE
             "sh -c 'echo $$ >$T/ready; kill -STOP $$; exit 7'; echo $? >$T/status; } & read pid <$T/ready; "
             "until grep -q '^State:.*[tT] ' /proc/$pid/status && sleep 0.05 && test ! -e $T/status; do test "
             "-e /proc/$pid || exit; done; "
             "while kill -CONT $pid 2>/dev/null; do sleep 0.01; done; wait; grep -x 7 $T/status");
}

Test(tracer, lets_go_of_a_program_that_would_lose_its_rights)
{
    shell_ok("cp /bin/grep $T/plain && cp /bin/grep $T/setuid && chmod u+s $T/setuid");
    cr_expect_str_eq(
        shell_ok(TRACE
                 "sh -c 'for p in plain setuid; do $T/$p -c \"^TracerPid:.0\" /proc/self/status; done'"),
        "0\n1\n");
}
